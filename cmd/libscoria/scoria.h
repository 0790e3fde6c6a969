/* Scoria's C interface: compute ops on any Vulkan device, on arrays in host or device memory.
 *
 * Every function is safe to call from any thread, and keeps no pointer that it was given. Results come first
 * among the arguments, after the handle that the call works on. */
#ifndef SCORIA_H
#define SCORIA_H

#include <stddef.h>
#include <stdint.h>

#ifndef SCORIA_API
#define SCORIA_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Rises whenever this file gains something. Nothing is ever changed or removed. */
#define SCORIA_ABI_VERSION 3

/* The library's SCORIA_ABI_VERSION, which may differ from the one that a program was compiled with. */
SCORIA_API int32_t scoria_abi_version(void);

/* ---- Errors ---- */

/* Later versions may add failures. */
typedef int32_t scoria_status;
enum {
	SCORIA_OK = 0,
	SCORIA_ERROR_ARGUMENT = 1,      /* a wrong shape, value or pointer */
	SCORIA_ERROR_TYPE = 2,          /* an array of the wrong element type */
	SCORIA_ERROR_HANDLE = 3,        /* a handle that is closed, of another kind, or not ready for the call */
	SCORIA_ERROR_NO_DEVICE = 4,     /* no Vulkan loader, no driver, or no device that matches */
	SCORIA_ERROR_UNSUPPORTED = 5,   /* the device lacks a feature, or this version an op, tensor or option */
	SCORIA_ERROR_OUT_OF_MEMORY = 6, /* the device stays usable */
	SCORIA_ERROR_DEVICE_LOST = 7,   /* lasting: close the device and open it again */
	SCORIA_ERROR_FORKED = 8,        /* the library was loaded before this process was forked */
	SCORIA_ERROR_VALIDATION = 9,    /* see scoria_device_options.validate */
	SCORIA_ERROR_INTERNAL = 10,     /* a fault in Scoria or in the driver */
	SCORIA_ERROR_CANCELLED = 11,    /* the caller asked to stop, and the outputs are incomplete */
	SCORIA_ERROR_NO_FILE = 12,      /* a path leads nowhere */
	SCORIA_ERROR_EXISTS = 13,       /* an output is there already */
	SCORIA_ERROR_FILE = 14          /* a file cannot be read or written, as on a full disk */
};

/* The message of this thread's latest failure, in UTF-8, or "". It is valid until the thread's next failure. */
SCORIA_API const char *scoria_last_error(void);

/* ---- Handles ---- */

/* A handle is never 0 and never reused, so a stale one gives an error. */
typedef uint64_t scoria_handle;
typedef scoria_handle scoria_device, scoria_fbp, scoria_fft, scoria_graph_cache, scoria_graph_query;
typedef scoria_handle scoria_buffer;
typedef scoria_handle scoria_recon;

/* Frees an object and all that was made from it. It does nothing to 0 or to a closed handle. */
SCORIA_API scoria_status scoria_close(scoria_handle handle);

/* ---- Arrays ---- */

typedef int32_t scoria_type;
enum {
	SCORIA_BOOL = 1, /* one byte */
	SCORIA_INT8 = 2,
	SCORIA_INT16 = 3,
	SCORIA_INT32 = 4,
	SCORIA_INT64 = 5,
	SCORIA_UINT8 = 6,
	SCORIA_UINT16 = 7,
	SCORIA_UINT32 = 8,
	SCORIA_UINT64 = 9,
	SCORIA_FLOAT16 = 10,
	SCORIA_BFLOAT16 = 11,
	SCORIA_FLOAT32 = 12,
	SCORIA_FLOAT64 = 13,
	SCORIA_COMPLEX64 = 14,
	SCORIA_COMPLEX128 = 15
};

/* A contiguous row-major array in host memory. An input's data is only read. */
typedef struct scoria_array {
	void *data; /* aligned for the type; may be NULL if there are no elements */
	scoria_type type;
	int32_t rank; /* at most 64 */
	const int64_t *shape;
} scoria_array;

/* Every other struct may gain fields at its end. Zero one, and set its `size` to its sizeof. A zero or NULL field
 * of an options struct asks for the default, and NULL in place of the struct asks for all of them. */

/* ---- Devices ---- */

typedef struct scoria_device_info {
	uint64_t size;
	int64_t index; /* in the list of devices */
	char name[256];
	char driver[256]; /* name and version */
	char uuid[40];
	char kind[16]; /* "discrete", "integrated", "virtual", "other" or "cpu" */
	int64_t memory_bytes;
	int64_t has_float64;
	int64_t max_group_threads; /* in one workgroup. Since version 3 */
} scoria_device_info;

/* Lists the devices, best first. It sets *count to their number, and fills at most `capacity` infos.
 * Only the first of those needs its size. */
SCORIA_API scoria_status scoria_list_devices(int64_t *count, scoria_device_info *infos, int64_t capacity);

typedef struct scoria_device_options {
	uint64_t size;
	/* An index, a UUID, or part of a device's or driver's name. Default: $SCORIA_DEVICE, and then the best. */
	const char *device;
	/* The most device memory to keep in idle plans and programs. Default: 1 GiB, or a quarter of the device's
	 * memory if that is less, and of that only 32 MiB for all but the latest four. A negative value keeps none. */
	int64_t cache_bytes;
	/* Turns on the Khronos validation layer. A call during which it reports anything fails with its message. */
	int64_t validate;
	/* The most operations in one submission to the device. Lower it if a display GPU's watchdog ends the work, which
	 * shows as SCORIA_ERROR_DEVICE_LOST. The default suits the sort of device. Since version 2. */
	int64_t submission_work;
} scoria_device_options;

/* Opens a device. Close it before the process ends: some drivers crash at exit otherwise. */
SCORIA_API scoria_status scoria_device_open(scoria_device *device, const scoria_device_options *options);

SCORIA_API scoria_status scoria_device_get_info(scoria_device device, scoria_device_info *info);

typedef struct scoria_device_usage {
	uint64_t size;
	int64_t used_bytes;     /* by buffers, plans, programs and graph caches */
	int64_t reserved_bytes; /* taken from the driver, which includes freed memory that is kept for reuse */
	int64_t cached_plans;   /* idle plans and programs */
	int64_t cached_bytes;   /* their share of used_bytes */
} scoria_device_usage;

SCORIA_API scoria_status scoria_device_get_usage(scoria_device device, scoria_device_usage *usage);

/* Frees the idle plans and programs. */
SCORIA_API scoria_status scoria_device_clear_cache(scoria_device device);

/* ---- Profiling ---- */

/* With `on`, starts timing the calls that are made on a handle, from zero. Without, stops and drops the times. */
SCORIA_API scoria_status scoria_set_profiling(scoria_handle handle, int32_t on);

/* The device time of all runs of one kernel. */
typedef struct scoria_step_time {
	uint64_t size;
	char name[64];
	int64_t count;
	double seconds;
} scoria_step_time;

/* Lists a handle's times so far, in the manner of scoria_list_devices. */
SCORIA_API scoria_status scoria_list_step_times(scoria_handle handle, int64_t *count, scoria_step_time *steps,
	int64_t capacity);

/* ---- Device memory (since version 2) ---- */

/* Allocates so many bytes of zeros on a device. Each call that uses them says their type and shape. */
SCORIA_API scoria_status scoria_buffer_create(scoria_device device, scoria_buffer *buffer, int64_t bytes);

/* Copy between host memory and the buffer's bytes from `offset` on. `data` is free for reuse on return. */
SCORIA_API scoria_status scoria_buffer_write(scoria_buffer buffer, const void *data, int64_t offset, int64_t bytes);
SCORIA_API scoria_status scoria_buffer_read(scoria_buffer buffer, void *data, int64_t offset, int64_t bytes);

/* ---- Any op, by name (since version 2) ---- */

/* An output or input of an op: a contiguous row-major array in host memory, or else in a buffer. */
typedef struct scoria_tensor {
	uint64_t size;
	const char *name; /* which of the op's tensors this is */
	int64_t type;     /* a scoria_type */
	int64_t rank;     /* at most 64 */
	const int64_t *shape;
	void *data;           /* host memory, aligned for the type; NULL if there is a buffer */
	scoria_buffer buffer; /* of the call's device, or 0 */
	int64_t offset;       /* in bytes into the buffer, aligned for the type. Multiples of 256 spare a copy */
} scoria_tensor;

/* Runs an op, and returns when its outputs are complete. docs/c-api.md lists the ops, their tensors and options.
 *
 * The tensors come in any order and all have their `size` set. Optional ones may be left out. Host inputs are
 * uploaded and host outputs downloaded, unless the driver can use them in place, and those may overlap. Buffers are
 * used where they are, and an output in one may overlap another tensor only where the op says so.
 *
 * `options` is a JSON object, such as {"reproducible": true}, or NULL for the defaults. */
SCORIA_API scoria_status scoria_call(scoria_device device, const char *op,
	const scoria_tensor *tensors, int64_t tensor_count, const char *options);

/* Hears of an iteration of a solver: its number, from 1 in each batch of slices; the share of the call that is done;
 * and the batch's relative residual. It runs on the caller's thread, and must not use Scoria. Any result but 0 stops
 * the call, with SCORIA_ERROR_CANCELLED. */
typedef int32_t (*scoria_watcher)(void *user, int64_t iteration, double done, double residual);

/* scoria_call with a watcher, which may be NULL. Only an op that iterates calls it. Since version 3. */
SCORIA_API scoria_status scoria_call_watched(scoria_device device, const char *op,
	const scoria_tensor *tensors, int64_t tensor_count, const char *options, scoria_watcher watcher, void *user);

/* ---- Filtered backprojection ---- */

typedef struct scoria_fbp_options {
	uint64_t size;
	int64_t angle_count, bins; /* the shape of a sinogram; required */
	int64_t height, width;     /* of a slice. Default: bins */
	/* angle_count angles in radians. Default: a half turn in even steps, without its end. */
	const double *angles;
	/* The rotation axis on the detector, with bin centres at whole numbers. axis_count is 1 or angle_count.
	 * Default: the detector's middle. */
	const double *axis;
	int64_t axis_count;
	/* "centred" (the default) puts the axis at the slice's middle, and "silx" at pixel (axis, axis). */
	const char *grid;
	/* "ram-lak" (the default), "shepp-logan", "cosine", "hamming", "hann", "tukey", "lanczos" or "none". */
	const char *filter;
	/* A real frequency response in place of the filter: L/2 + 1 values from frequency 0, where L is the least
	 * multiple of 4 that is at least 2 * bins and has no prime factor above 7. It is scaled by pi / angle_count. */
	const double *response;
	int64_t response_count;
	const char *padding; /* "zero" (the default) or "edge" */
	int64_t circle;      /* zeroes the pixels that are more than bins / 2 from the axis */
	const char *method;  /* "direct" (the default) or "fourier" */
} scoria_fbp_options;

SCORIA_API scoria_status scoria_fbp_create(scoria_device device, scoria_fbp *fbp, const scoria_fbp_options *options);

/* Reconstructs float32 sinograms [..., angle_count, bins] into slices [..., height, width]. A stack of any size
 * passes through the device a slab at a time. The arrays may not overlap. */
SCORIA_API scoria_status scoria_fbp_run(scoria_fbp fbp, const scoria_array *slices, const scoria_array *sinograms);

/* The first half of scoria_fbp_run. rows has the shape of sinograms, and may be the same array. */
SCORIA_API scoria_status scoria_fbp_filter(scoria_fbp fbp, const scoria_array *rows, const scoria_array *sinograms);

/* The second half of scoria_fbp_run. */
SCORIA_API scoria_status scoria_fbp_backproject(scoria_fbp fbp, const scoria_array *slices, const scoria_array *rows);

/* The same three on tensors, so that either side may be in a buffer. Their names are not read. Since version 3. */
SCORIA_API scoria_status scoria_fbp_run_tensors(scoria_fbp fbp,
	const scoria_tensor *slices, const scoria_tensor *sinograms);
SCORIA_API scoria_status scoria_fbp_filter_tensors(scoria_fbp fbp,
	const scoria_tensor *rows, const scoria_tensor *sinograms);
SCORIA_API scoria_status scoria_fbp_backproject_tensors(scoria_fbp fbp,
	const scoria_tensor *slices, const scoria_tensor *rows);

/* ---- Raw scans (since version 3) ----
 *
 * Start a job, and take its messages until the last. It runs on threads of its own, but waits for each message to be
 * taken. Closing it early stops it at the next slab, and leaves no half-written file. */

/* A part of a scan that the caller holds, and gives a box at a time when asked. */
typedef struct scoria_recon_array {
	uint64_t size;
	const char *name; /* "scan", "flats", "flats_after" or "darks" */
	int64_t type;     /* any real scoria_type but SCORIA_BFLOAT16 */
	int64_t rank;
	const int64_t *shape; /* [angles, rows, bins] or [angles, bins]; fields are one frame or a stack */
	const int64_t *chunk; /* the shape of the blocks that are decoded whole, so that each is asked for once; or NULL */
	const char *file;     /* where the data lies, which no output will replace; or NULL */
} scoria_recon_array;

typedef struct scoria_recon_options {
	uint64_t size;
	const char *scan;   /* a path as for `scoria recon`, or NULL if the scan is among the arrays */
	const char *output; /* a path as for its -o, or NULL for SCORIA_RECON_SLICES */
	/* Its other flags, such as "--rings" and "--axis=63.5". Those that choose a device are scoria_device_open's. */
	const char *const *flags;
	int64_t flag_count;
	const scoria_recon_array *arrays;
	int64_t array_count;
	const double *angles; /* one for each projection, in radians unless --angle-unit is given; or NULL */
	int64_t angle_count;
} scoria_recon_options;

/* Later versions may add kinds, which need no answer. */
enum {
	SCORIA_RECON_IDLE = 0,     /* a tenth of a second has passed */
	SCORIA_RECON_EVENT = 1,    /* text is JSON: {"kind", "warning", "message", "values"} */
	SCORIA_RECON_PROGRESS = 2, /* done of total: slices, or a solver's thousandths. text says which, for people */
	SCORIA_RECON_READ = 3,     /* give a box of arrays[array] with scoria_recon_transfer */
	SCORIA_RECON_SLICES = 4,   /* take a box of the volume with scoria_recon_transfer: whole slices, in order.
	                            * The first box is empty, and tells the volume's shape and type before the work */
	SCORIA_RECON_DONE = 5      /* text is the JSON that `scoria recon --json` prints */
};

typedef struct scoria_recon_message {
	uint64_t size;
	int64_t kind;
	const char *text; /* valid until the next message, or until the job is closed */
	int64_t done, total;
	/* A box is `count` elements from `start` on along each axis of an array of `shape`, and row-major in `bytes`. */
	int64_t array, type, rank;
	int64_t shape[3], start[3], count[3];
	int64_t bytes;
} scoria_recon_message;

SCORIA_API scoria_status scoria_recon_start(scoria_device device, scoria_recon *recon,
	const scoria_recon_options *options);

/* Waits for the next message. If the job fails, this returns the failure. */
SCORIA_API scoria_status scoria_recon_next(scoria_recon recon, scoria_recon_message *message);

/* Copies the last message's box from `data` for a READ, and to it for SLICES. */
SCORIA_API scoria_status scoria_recon_transfer(scoria_recon recon, void *data, int64_t bytes);

/* ---- Fourier transforms ---- */

typedef struct scoria_fft_options {
	uint64_t size;
	int64_t type; /* of a signal: SCORIA_FLOAT32, _FLOAT64, _COMPLEX64 or _COMPLEX128; required */
	const int64_t *shape; /* of a signal; required */
	int64_t rank;
	/* The axes to transform, with negative ones counted from the end. Default: all. A spectrum is complex, of the
	 * signal's precision. A real signal's has n/2 + 1 frequencies along the last axis listed. */
	const int64_t *axes;
	int64_t axis_count;
	const char *norm; /* "rescale" (the default: the inverse divides by N), "ortho" or "none" */
} scoria_fft_options;

SCORIA_API scoria_status scoria_fft_create(scoria_device device, scoria_fft *fft, const scoria_fft_options *options);

/* Writes the `rank` dimensions of a spectrum. */
SCORIA_API scoria_status scoria_fft_get_spectrum_shape(scoria_fft fft, int64_t *shape, int64_t rank);

/* The transforms follow NumPy. Their two arrays may overlap. */
SCORIA_API scoria_status scoria_fft_forward(scoria_fft fft, const scoria_array *spectrum, const scoria_array *signal);
SCORIA_API scoria_status scoria_fft_inverse(scoria_fft fft, const scoria_array *signal, const scoria_array *spectrum);

/* The same two on tensors, whose names are not read. In a buffer the two sides lie apart, or are the same complex
 * array. Since version 3. */
SCORIA_API scoria_status scoria_fft_forward_tensors(scoria_fft fft,
	const scoria_tensor *spectrum, const scoria_tensor *signal);
SCORIA_API scoria_status scoria_fft_inverse_tensors(scoria_fft fft,
	const scoria_tensor *signal, const scoria_tensor *spectrum);

/* ---- Three-nearest-neighbour interpolation: scoria_call on host arrays ---- */

typedef struct scoria_interpolate_options {
	uint64_t size;
	int64_t reproducible;  /* the backward op adds in a fixed order */
	int64_t channels_last; /* features are [B, M, C] and the output [B, N, C], as are their gradients */
} scoria_interpolate_options;

/* Carries features [B, C, M] from centres [B, >=3, M] to points [B, >=3, N], as output [B, C, N].
 * indices (int32) and weights are [B, 3, N], and may be NULL. All else is float32. */
SCORIA_API scoria_status scoria_interpolate(scoria_device device,
	const scoria_array *output, const scoria_array *indices, const scoria_array *weights,
	const scoria_array *points, const scoria_array *centres, const scoria_array *features,
	const scoria_interpolate_options *options);

/* Gives the gradient of the features, from that of the output and the forward op's indices and weights. */
SCORIA_API scoria_status scoria_interpolate_backward(scoria_device device, const scoria_array *grad_features,
	const scoria_array *grad_output, const scoria_array *indices, const scoria_array *weights,
	const scoria_interpolate_options *options);

/* ---- Multi-scale deformable attention: scoria_call on host arrays ---- */

typedef struct scoria_attend_options {
	uint64_t size;
	int64_t reproducible; /* the backward op adds in a fixed order */
} scoria_attend_options;

/* Samples value [B, S, H, D] at locations [B, Q, H, L, P, 2] and sums by weights [B, Q, H, L, P] into output
 * [B, Q, H*D]. level_shapes [L, 2] holds each map's rows and columns, and level_starts [L] its first pixel; with
 * NULL starts each map follows the one before. Those two are int64, value is float32, float16 or bfloat16, and
 * all else is float32. Or value and all else are float64, on a device that has it. */
SCORIA_API scoria_status scoria_attend(scoria_device device, const scoria_array *output,
	const scoria_array *value, const scoria_array *level_shapes, const scoria_array *level_starts,
	const scoria_array *locations, const scoria_array *weights, const scoria_attend_options *options);

/* Overwrites the three gradients, any of which may be NULL. */
SCORIA_API scoria_status scoria_attend_backward(scoria_device device,
	const scoria_array *grad_value, const scoria_array *grad_locations, const scoria_array *grad_weights,
	const scoria_array *grad_output,
	const scoria_array *value, const scoria_array *level_shapes, const scoria_array *level_starts,
	const scoria_array *locations, const scoria_array *weights, const scoria_attend_options *options);

/* ---- Graph cache ----
 *
 * A round is: start a query, wait for it, read the missing keys, start the replace with their neighbourhoods,
 * wait for that, read the neighbourhoods of all the keys, and close the query. The start calls do not wait for
 * the device, and any number of queries may be open. All arrays have one dimension. */

typedef struct scoria_graph_cache_options {
	uint64_t size;
	int64_t capacity;    /* in edges */
	int64_t threshold;   /* the miss at which a key is stored. Default: 1 */
	int64_t offset_type; /* SCORIA_INT32 or SCORIA_INT64 (the default) */
	/* One for each edge array; required. The first is SCORIA_INT32 or SCORIA_INT64, and is also the keys' type. */
	const scoria_type *edge_types;
	int64_t edge_type_count;
	int64_t edge_positions; /* adds a last edge array, of offset_type, with each edge's position in the graph */
	int64_t max_keys;       /* bounds the table of counts. Default: 2^26 */
} scoria_graph_cache_options;

SCORIA_API scoria_status scoria_graph_cache_create(scoria_device device, scoria_graph_cache *cache,
	const scoria_graph_cache_options *options);

typedef struct scoria_graph_cache_stats {
	uint64_t size;
	int64_t queries, misses;         /* keys, with every repeat */
	int64_t vertices, edges;         /* stored */
	int64_t refusals, refused;       /* replaces whose due keys did not fit, and those keys */
	int64_t table_keys, table_bytes; /* of the table of counts */
	int64_t uncounted;               /* misses that found the table at max_keys */
} scoria_graph_cache_stats;

SCORIA_API scoria_status scoria_graph_cache_get_stats(scoria_graph_cache cache, scoria_graph_cache_stats *stats);

SCORIA_API scoria_status scoria_graph_query_start(scoria_graph_cache cache, scoria_graph_query *query,
	const scoria_array *keys);

/* Gives the number of keys that missed. A negative key is reported here. */
SCORIA_API scoria_status scoria_graph_query_wait(scoria_graph_query query, int64_t *missing_count);

/* Writes the keys that missed, in reverse query order. */
SCORIA_API scoria_status scoria_graph_query_read(scoria_graph_query query, const scoria_array *missing_keys);

/* Hands over the missing keys' neighbourhoods: missing_count + 1 offsets from 0, and the edge arrays. */
SCORIA_API scoria_status scoria_graph_replace_start(scoria_graph_query query,
	const scoria_array *offsets, const scoria_array *edges, int64_t edge_array_count);

/* Gives the number of edges that all the keys have. Offsets with wrong values are reported here. A replace that
 * fails changes nothing, and another may follow it. */
SCORIA_API scoria_status scoria_graph_replace_wait(scoria_graph_query query, int64_t *edge_count);

/* Writes the neighbourhoods of all the keys in query order, with one offset more than there are keys. Then it
 * frees them, so it succeeds once. */
SCORIA_API scoria_status scoria_graph_replace_read(scoria_graph_query query,
	const scoria_array *offsets, const scoria_array *edges, int64_t edge_array_count);

#ifdef __cplusplus
}
#endif

#endif
