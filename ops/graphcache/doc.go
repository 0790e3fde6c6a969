// Package graphcache keeps the edges of a graph's most wanted vertices in device memory.
//
// It follows DGL's GPUGraphCache. The graph is in compressed sparse column form: vertex k owns entries
// offsets[k] to offsets[k+1]-1 of every edge array. A round has three steps:
//
//  1. [Cache.Query] finds which keys are stored, and counts the others.
//  2. The caller fetches the neighbourhoods of [Query.MissingKeys] from wherever the graph is.
//  3. [Query.Replace] returns the neighbourhoods of all the keys, as slicing the whole graph would,
//     and stores those that have now missed [Options.Threshold] times.
//
// [Cache.Get] does all three. [Cache.StartQuery] and [Query.StartReplace] do not wait for the device.
// Calls take effect in the order in which they were made, and any number of queries may be open.
//
// The cache pays only when the graph sits across a slow link from the device that uses it.
package graphcache
