//go:build cgo

// The public functions. Each hands its arguments to Go, unless the process is a forked child: there Go's
// threads are gone, and to enter Go at all could hang.

#ifdef _WIN32
#define SCORIA_API __declspec(dllexport)
#else
#define SCORIA_API __attribute__((visibility("default")))
#endif
#include "scoria.h"

#include <pthread.h>
#include <stdlib.h>

// A hidden reference hides the definition too, so that no program links to the Go side by mistake.
#pragma GCC visibility push(hidden)
#include "_cgo_export.h"
#include "entry.h"
#pragma GCC visibility pop

// Go has no const, so the functions that it exports are declared without.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wincompatible-pointer-types-discards-qualifiers"
#else
#pragma GCC diagnostic ignored "-Wdiscarded-qualifiers"
#endif

static int forked;

// A key frees each thread's message when the thread ends, which a thread-local variable would not.
static pthread_key_t message_key;

static void note_fork(void) { forked = 1; }

__attribute__((constructor)) static void prepare(void) {
	pthread_key_create(&message_key, free);
#ifndef _WIN32
	pthread_atfork(NULL, NULL, note_fork);
#endif
}

void keep_message(char *message) {
	free(pthread_getspecific(message_key));
	pthread_setspecific(message_key, message);
}

const char *scoria_last_error(void) {
	if (forked) {
		return "Scoria was loaded before this process was forked, and its threads do not survive a fork: "
			"load it after the fork, or start a new program";
	}
	const char *message = pthread_getspecific(message_key);
	return message ? message : "";
}

int32_t scoria_abi_version(void) { return SCORIA_ABI_VERSION; }

#define IN_GO(call) return forked ? SCORIA_ERROR_FORKED : call

typedef const scoria_array *array;
typedef const scoria_tensor *tensor;

scoria_status scoria_close(scoria_handle handle) { IN_GO(goClose(handle)); }

scoria_status scoria_list_devices(int64_t *count, scoria_device_info *infos, int64_t capacity) {
	IN_GO(goListDevices(count, infos, capacity));
}

scoria_status scoria_device_open(scoria_device *device, const scoria_device_options *options) {
	IN_GO(goDeviceOpen(device, options));
}

scoria_status scoria_device_get_info(scoria_device device, scoria_device_info *info) {
	IN_GO(goDeviceInfo(device, info));
}

scoria_status scoria_device_get_usage(scoria_device device, scoria_device_usage *usage) {
	IN_GO(goDeviceUsage(device, usage));
}

scoria_status scoria_device_clear_cache(scoria_device device) { IN_GO(goDeviceClearCache(device)); }

scoria_status scoria_set_profiling(scoria_handle handle, int32_t on) { IN_GO(goSetProfiling(handle, on)); }

scoria_status scoria_list_step_times(scoria_handle handle, int64_t *count, scoria_step_time *steps, int64_t capacity) {
	IN_GO(goListStepTimes(handle, count, steps, capacity));
}

scoria_status scoria_buffer_create(scoria_device device, scoria_buffer *buffer, int64_t bytes) {
	IN_GO(goBufferCreate(device, buffer, bytes));
}

scoria_status scoria_buffer_write(scoria_buffer buffer, const void *data, int64_t offset, int64_t bytes) {
	IN_GO(goBufferWrite(buffer, data, offset, bytes));
}

scoria_status scoria_buffer_read(scoria_buffer buffer, void *data, int64_t offset, int64_t bytes) {
	IN_GO(goBufferRead(buffer, data, offset, bytes));
}

scoria_status scoria_call(scoria_device device, const char *op, const scoria_tensor *tensors, int64_t tensor_count,
	const char *options) {
	IN_GO(goCall(device, op, tensors, tensor_count, options, NULL, 0));
}

scoria_status scoria_call_watched(scoria_device device, const char *op, const scoria_tensor *tensors, int64_t tensor_count,
	const char *options, scoria_watcher watcher, void *user) {
	IN_GO(goCall(device, op, tensors, tensor_count, options, watcher, (uintptr_t)user));
}

scoria_status scoria_fbp_create(scoria_device device, scoria_fbp *fbp, const scoria_fbp_options *options) {
	IN_GO(goFBPCreate(device, fbp, options));
}

scoria_status scoria_fbp_run(scoria_fbp fbp, array slices, array sinograms) { IN_GO(goFBPRun(fbp, slices, sinograms)); }

scoria_status scoria_fbp_filter(scoria_fbp fbp, array rows, array sinograms) { IN_GO(goFBPFilter(fbp, rows, sinograms)); }

scoria_status scoria_fbp_backproject(scoria_fbp fbp, array slices, array rows) {
	IN_GO(goFBPBackproject(fbp, slices, rows));
}

scoria_status scoria_fbp_run_tensors(scoria_fbp fbp, tensor slices, tensor sinograms) {
	IN_GO(goFBPRunTensors(fbp, slices, sinograms));
}

scoria_status scoria_fbp_filter_tensors(scoria_fbp fbp, tensor rows, tensor sinograms) {
	IN_GO(goFBPFilterTensors(fbp, rows, sinograms));
}

scoria_status scoria_fbp_backproject_tensors(scoria_fbp fbp, tensor slices, tensor rows) {
	IN_GO(goFBPBackprojectTensors(fbp, slices, rows));
}

scoria_status scoria_recon_start(scoria_device device, scoria_recon *recon, const scoria_recon_options *options) {
	IN_GO(goReconStart(device, recon, options));
}

scoria_status scoria_recon_next(scoria_recon recon, scoria_recon_message *message) { IN_GO(goReconNext(recon, message)); }

scoria_status scoria_recon_transfer(scoria_recon recon, void *data, int64_t bytes) {
	IN_GO(goReconTransfer(recon, data, bytes));
}

scoria_status scoria_fft_create(scoria_device device, scoria_fft *fft, const scoria_fft_options *options) {
	IN_GO(goFFTCreate(device, fft, options));
}

scoria_status scoria_fft_get_spectrum_shape(scoria_fft fft, int64_t *shape, int64_t rank) {
	IN_GO(goFFTSpectrumShape(fft, shape, rank));
}

scoria_status scoria_fft_forward(scoria_fft fft, array spectrum, array signal) {
	IN_GO(goFFTForward(fft, spectrum, signal));
}

scoria_status scoria_fft_inverse(scoria_fft fft, array signal, array spectrum) {
	IN_GO(goFFTInverse(fft, signal, spectrum));
}

scoria_status scoria_fft_forward_tensors(scoria_fft fft, tensor spectrum, tensor signal) {
	IN_GO(goFFTForwardTensors(fft, spectrum, signal));
}

scoria_status scoria_fft_inverse_tensors(scoria_fft fft, tensor signal, tensor spectrum) {
	IN_GO(goFFTInverseTensors(fft, signal, spectrum));
}

scoria_status scoria_interpolate(scoria_device device, array output, array indices, array weights,
	array points, array centres, array features, const scoria_interpolate_options *options) {
	IN_GO(goInterpolate(device, output, indices, weights, points, centres, features, options));
}

scoria_status scoria_interpolate_backward(scoria_device device, array grad_features,
	array grad_output, array indices, array weights, const scoria_interpolate_options *options) {
	IN_GO(goInterpolateBackward(device, grad_features, grad_output, indices, weights, options));
}

scoria_status scoria_attend(scoria_device device, array output, array value, array level_shapes, array level_starts,
	array locations, array weights, const scoria_attend_options *options) {
	IN_GO(goAttend(device, output, value, level_shapes, level_starts, locations, weights, options));
}

scoria_status scoria_attend_backward(scoria_device device, array grad_value, array grad_locations, array grad_weights,
	array grad_output, array value, array level_shapes, array level_starts, array locations, array weights,
	const scoria_attend_options *options) {
	IN_GO(goAttendBackward(device, grad_value, grad_locations, grad_weights,
		grad_output, value, level_shapes, level_starts, locations, weights, options));
}

scoria_status scoria_graph_cache_create(scoria_device device, scoria_graph_cache *cache,
	const scoria_graph_cache_options *options) {
	IN_GO(goGraphCacheCreate(device, cache, options));
}

scoria_status scoria_graph_cache_get_stats(scoria_graph_cache cache, scoria_graph_cache_stats *stats) {
	IN_GO(goGraphCacheStats(cache, stats));
}

scoria_status scoria_graph_query_start(scoria_graph_cache cache, scoria_graph_query *query, array keys) {
	IN_GO(goGraphQueryStart(cache, query, keys));
}

scoria_status scoria_graph_query_wait(scoria_graph_query query, int64_t *missing_count) {
	IN_GO(goGraphQueryWait(query, missing_count));
}

scoria_status scoria_graph_query_read(scoria_graph_query query, array missing_keys) {
	IN_GO(goGraphQueryRead(query, missing_keys));
}

scoria_status scoria_graph_replace_start(scoria_graph_query query, array offsets, array edges, int64_t edge_array_count) {
	IN_GO(goGraphReplaceStart(query, offsets, edges, edge_array_count));
}

scoria_status scoria_graph_replace_wait(scoria_graph_query query, int64_t *edge_count) {
	IN_GO(goGraphReplaceWait(query, edge_count));
}

scoria_status scoria_graph_replace_read(scoria_graph_query query, array offsets, array edges, int64_t edge_array_count) {
	IN_GO(goGraphReplaceRead(query, offsets, edges, edge_array_count));
}
