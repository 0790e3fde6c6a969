/* Tests scoria_call, buffers, and the functions that stand for a call. */
#include <math.h>

#include "expect.h"

#define SHAPE(...) sizeof (int64_t[]){__VA_ARGS__} / sizeof(int64_t), (int64_t[]){__VA_ARGS__}
#define ARRAY(data, type, ...) (&(scoria_array){data, SCORIA_##type, SHAPE(__VA_ARGS__)})
#define TENSOR(name, type, ...) sizeof(scoria_tensor), name, SCORIA_##type, SHAPE(__VA_ARGS__)

static scoria_device device;

static int near(const float *got, const float *want, int count) {
	for (int i = 0; i < count; i++) {
		if (!(fabsf(got[i] - want[i]) < 1e-5f)) {
			return 0;
		}
	}
	return 1;
}

static scoria_device_usage usage(void) {
	scoria_device_usage usage = {sizeof usage};
	OK(scoria_device_get_usage(device, &usage));
	return usage;
}

/* One point at squared distances 2, 1 and 4 from three centres has weights 2/7, 4/7 and 1/7. */
static void interpolation(void) {
	float point[3] = {0}, centres[9] = {1, 1, 2, 1, 0, 0}, features[6] = {7, 0, 0, 0, 7, 14}, output[2], weights[3];
	int32_t indices[3];
	scoria_interpolate_options last = {sizeof last, .channels_last = 1};
	OK(scoria_interpolate(device, ARRAY(output, FLOAT32, 1, 2, 1), NULL, NULL,
		ARRAY(point, FLOAT32, 1, 3, 1), ARRAY(centres, FLOAT32, 1, 3, 3), ARRAY(features, FLOAT32, 1, 2, 3), NULL));
	HOLDS(near(output, (float[]){2, 6}, 2));
	OK(scoria_interpolate(device, ARRAY(output, FLOAT32, 1, 1, 2), ARRAY(indices, INT32, 1, 3, 1), ARRAY(weights, FLOAT32, 1, 3, 1),
		ARRAY(point, FLOAT32, 1, 3, 1), ARRAY(centres, FLOAT32, 1, 3, 3), ARRAY(features, FLOAT32, 1, 3, 2), &last));
	HOLDS(near(output, (float[]){3, 2}, 2) && indices[0] == 1 && indices[1] == 0);
	OK(scoria_interpolate_backward(device, ARRAY(features, FLOAT32, 1, 3, 2), ARRAY(((float[]){7, 14}), FLOAT32, 1, 1, 2),
		ARRAY(indices, INT32, 1, 3, 1), ARRAY(weights, FLOAT32, 1, 3, 1), &last));
	HOLDS(near(features, (float[]){2, 4, 4, 8, 1, 2}, 6));
	EXPECT(scoria_interpolate_backward(device, NULL, NULL, NULL, NULL, NULL), SCORIA_ERROR_ARGUMENT, "grad_features is missing");
}

/* One sample halfway between the two pixels of a map. A kept program must not outlive its table of levels. */
static void attention(void) {
	float value[3] = {1, 3, 7}, location[2] = {0.5f, 0.5f}, weight = 2, output, one = 1;
	float grad_value[3], grad_location[2], grad_weight;
	int64_t shape[2] = {1, 2}, start = 0;
#define INPUTS ARRAY(value, FLOAT32, 1, 3, 1, 1), ARRAY(shape, INT64, 1, 2), ARRAY(&start, INT64, 1), \
	ARRAY(location, FLOAT32, 1, 1, 1, 1, 1, 2), ARRAY(&weight, FLOAT32, 1, 1, 1, 1, 1)
	OK(scoria_attend(device, ARRAY(&output, FLOAT32, 1, 1, 1), INPUTS, NULL));
	HOLDS(output == 4);
	start = 1;
	OK(scoria_attend(device, ARRAY(&output, FLOAT32, 1, 1, 1), INPUTS, NULL));
	HOLDS(output == 10);
	OK(scoria_attend_backward(device, ARRAY(grad_value, FLOAT32, 1, 3, 1, 1), ARRAY(grad_location, FLOAT32, 1, 1, 1, 1, 1, 2),
		ARRAY(&grad_weight, FLOAT32, 1, 1, 1, 1, 1), ARRAY(&one, FLOAT32, 1, 1, 1), INPUTS, NULL));
	HOLDS(near(grad_value, (float[]){0, 1, 1}, 3) && grad_location[0] == 16 && grad_weight == 5);
}

static void buffers(void) {
	OK(scoria_device_clear_cache(device));
	int64_t before = usage().used_bytes;
	scoria_buffer first, second;
	float got[4];
	OK(scoria_buffer_create(device, &first, 64));
	OK(scoria_buffer_create(device, &second, 64));
	OK(scoria_buffer_write(first, (float[]){1, 2, 5, 3}, 4, 16));

	/* Each of these differs from the one before only in a buffer, an offset or an option. */
	scoria_tensor t[] = {{TENSOR("signal", FLOAT32, 2), NULL, first, 4}, {TENSOR("spectrum", COMPLEX64, 2), NULL, first, 32}};
	OK(scoria_call(device, "fft", t, 2, NULL));
	t[1].buffer = second;
	OK(scoria_call(device, "fft", t, 2, NULL));
	OK(scoria_buffer_read(second, got, 32, 16));
	HOLDS(near(got, (float[]){3, 0, -1, 0}, 4));
	t[0].offset = 12;
	OK(scoria_call(device, "fft", t, 2, NULL));
	OK(scoria_buffer_read(second, got, 32, 16));
	HOLDS(near(got, (float[]){8, 0, 2, 0}, 4));
	OK(scoria_call(device, "fft", t, 2, "{\"norm\": \"ortho\"}"));
	OK(scoria_call(device, "fft", t, 2, "{\"norm\":\"ortho\"}"));
	OK(scoria_buffer_read(second, got, 32, 16));
	HOLDS(near(got, (float[]){8 / sqrtf(2), 0, sqrtf(2), 0}, 4));
	HOLDS(usage().cached_plans == 4);

	t[0].offset = 60;
	EXPECT(scoria_call(device, "fft", t, 2, NULL), SCORIA_ERROR_ARGUMENT, "8 bytes at offset 60 are outside the buffer");
	t[0].offset = 2;
	EXPECT(scoria_call(device, "fft", t, 2, NULL), SCORIA_ERROR_ARGUMENT, "multiple of 4");
	t[0].offset = 32, t[0].buffer = second;
	EXPECT(scoria_call(device, "fft", t, 2, NULL), SCORIA_ERROR_ARGUMENT, "overlaps");
	t[0].data = got;
	EXPECT(scoria_call(device, "fft", t, 2, NULL), SCORIA_ERROR_ARGUMENT, "both");
	t[0].data = NULL, t[0].buffer = device;
	EXPECT(scoria_call(device, "fft", t, 2, NULL), SCORIA_ERROR_HANDLE, "want a scoria_buffer");
	EXPECT(scoria_buffer_read(first, got, INT64_MAX, 16), SCORIA_ERROR_ARGUMENT, "outside");
	EXPECT(scoria_buffer_write(first, NULL, 0, 16), SCORIA_ERROR_ARGUMENT, "NULL");
	EXPECT(scoria_buffer_create(device, &(scoria_buffer){0}, -1), SCORIA_ERROR_ARGUMENT, "negative");

	scoria_device other;
	OK(scoria_device_open(&other, NULL));
	t[0].buffer = first;
	EXPECT(scoria_call(other, "fft", t, 2, NULL), SCORIA_ERROR_ARGUMENT, "another device");
	OK(scoria_close(other));

	OK(scoria_close(second));
	HOLDS(usage().cached_plans == 1);
	EXPECT(scoria_call(device, "fft", t, 2, NULL), SCORIA_ERROR_HANDLE, "closed");
	OK(scoria_close(first));
	HOLDS(usage().used_bytes == before && usage().cached_bytes == 0);
}

/* Plans take and give buffers too, and their programs go when they do. */
static void plans(void) {
	OK(scoria_device_clear_cache(device));
	scoria_buffer buffer;
	scoria_fft fft;
	scoria_fbp fbp;
	float values[4] = {1, 2, 3, 4}, got[16], want[16];
	OK(scoria_buffer_create(device, &buffer, 512));
	OK(scoria_fft_create(device, &fft, &(scoria_fft_options){sizeof(scoria_fft_options), SCORIA_FLOAT32, (int64_t[]){1, 4}, 2}));
	OK(scoria_fbp_create(device, &fbp, &(scoria_fbp_options){sizeof(scoria_fbp_options), 1, 4}));
	scoria_tensor host = {TENSOR(NULL, FLOAT32, 1, 4), values}, signal = {TENSOR(NULL, FLOAT32, 1, 4), NULL, buffer, 256};
	scoria_tensor spectrum = {TENSOR(NULL, COMPLEX64, 1, 3), NULL, buffer}, slice = {TENSOR(NULL, FLOAT32, 4, 4), got};
	OK(scoria_fft_forward_tensors(fft, &spectrum, &host));
	OK(scoria_fft_inverse_tensors(fft, &signal, &spectrum));
	OK(scoria_fbp_run(fbp, ARRAY(want, FLOAT32, 4, 4), ARRAY(values, FLOAT32, 1, 4)));
	OK(scoria_fbp_run_tensors(fbp, &slice, &signal));
	HOLDS(near(got, want, 16));
	memset(got, 0, sizeof got);
	OK(scoria_fbp_filter_tensors(fbp, &signal, &signal));
	OK(scoria_fbp_backproject_tensors(fbp, &slice, &signal));
	HOLDS(near(got, want, 16));
	EXPECT(scoria_fbp_run_tensors(fbp, &slice, NULL), SCORIA_ERROR_ARGUMENT, "NULL");
	EXPECT(scoria_fbp_run_tensors(fbp, &(scoria_tensor){TENSOR(NULL, FLOAT32, 4, 4), NULL, buffer, 256}, &signal),
		SCORIA_ERROR_ARGUMENT, "overlaps");
	HOLDS(usage().cached_plans == 5);
	OK(scoria_close(fbp));
	HOLDS(usage().cached_plans == 2);
	OK(scoria_close(fft));
	HOLDS(usage().cached_plans == 1); /* its tables */
	OK(scoria_close(buffer));
}

static void in_place(void) {
	scoria_buffer buffer;
	float got[4];
	OK(scoria_buffer_create(device, &buffer, sizeof got));
	OK(scoria_buffer_write(buffer, (float[]){1, 0, 2, 0}, 0, sizeof got));
	scoria_tensor points[] = {{TENSOR("signal", COMPLEX64, 2), NULL, buffer}, {TENSOR("spectrum", COMPLEX64, 2), NULL, buffer}};
	OK(scoria_call(device, "fft", points, 2, NULL));

	/* This response undoes the scale of pi over the number of angles, and doubles. */
	double gain = 2 / acos(-1), response[5] = {gain, gain, gain, gain, gain};
	scoria_tensor rows[] = {
		{TENSOR("rows", FLOAT32, 1, 4), NULL, buffer}, {TENSOR("sinograms", FLOAT32, 1, 4), NULL, buffer},
		{TENSOR("response", FLOAT64, 5), response},
	};
	OK(scoria_call(device, "fbp_filter", rows, 3, NULL));
	OK(scoria_buffer_read(buffer, got, 0, sizeof got));
	HOLDS(near(got, (float[]){6, 0, -2, 0}, 4));
}

/* Counts down, and stops the call at 0. */
static int32_t watch(void *user, int64_t iteration, double done, double residual) {
	HOLDS(iteration >= 1 && done > 0 && done <= 1 && residual < 1);
	return --*(int *)user == 0;
}

static void solving(void) {
	float slice[4] = {1, 2, 3, 4}, sinogram[4], solved[4], residual;
	scoria_tensor t[] = {
		{TENSOR("slices", FLOAT32, 2, 2), slice}, {TENSOR("sinograms", FLOAT32, 2, 2), sinogram},
		{TENSOR("angles", FLOAT64, 2), (double[]){0, acos(0)}}, {TENSOR("residual", FLOAT32, 1), &residual},
	};
	OK(scoria_call(device, "project", t, 3, NULL));
	HOLDS(near(sinogram, (float[]){4, 6, 7, 3}, 4));
	t[0].data = solved;
	OK(scoria_call(device, "project_adjoint", t, 3, NULL));
	HOLDS(near(solved, (float[]){7, 9, 11, 13}, 4));

	int left = 100;
	OK(scoria_call_watched(device, "solve", t, 4, "{\"iterations\": 40}", watch, &left));
	HOLDS(near(solved, slice, 4) && residual < 1e-5 && left == 60);
	left = 2;
	EXPECT(scoria_call_watched(device, "solve", t, 4, "{\"iterations\": 40}", watch, &left), SCORIA_ERROR_CANCELLED, "");
	HOLDS(left == 0);
}

static void mistakes(void) {
	float data[4] = {0};
	scoria_tensor t[] = {{TENSOR("signal", FLOAT32, 2), data}, {TENSOR("spectrum", COMPLEX64, 2), data}};
	OK(scoria_call(device, "fft", t, 2, "{}"));
	EXPECT(scoria_call(device, "ftt", t, 2, NULL), SCORIA_ERROR_UNSUPPORTED, "fft_inverse");
	EXPECT(scoria_call(device, "transpose", t, 2, NULL), SCORIA_ERROR_UNSUPPORTED, "unknown op");
	EXPECT(scoria_call(device, NULL, t, 2, NULL), SCORIA_ERROR_UNSUPPORTED, "unknown op");
	EXPECT(scoria_call(device, "attend", t, 2, NULL), SCORIA_ERROR_UNSUPPORTED, "\"signal\", want one of output, value");
	EXPECT(scoria_call(device, "fft", t, 2, "{\"Norm\": \"none\"}"), SCORIA_ERROR_UNSUPPORTED, "axes, norm");
	EXPECT(scoria_call(device, "fft", t, 2, "{\"axes\": 1}"), SCORIA_ERROR_ARGUMENT, "option axes is 1");
	EXPECT(scoria_call(device, "fft", t, 2, "norm=none"), SCORIA_ERROR_ARGUMENT, "JSON");
	EXPECT(scoria_call(device, "fft", t, 1, NULL), SCORIA_ERROR_ARGUMENT, "spectrum is missing");
	EXPECT(scoria_call(device, "fft", NULL, 2, NULL), SCORIA_ERROR_ARGUMENT, "NULL");
	EXPECT(scoria_call(device, "fft", t, -1, NULL), SCORIA_ERROR_ARGUMENT, "-1 entries");
	EXPECT(scoria_call(device, "fft", ((scoria_tensor[]){t[0], t[0]}), 2, NULL), SCORIA_ERROR_ARGUMENT, "twice");
	EXPECT(scoria_call(device, "fft", ((scoria_tensor[]){t[0], {0}}), 2, NULL), SCORIA_ERROR_ARGUMENT, "size 0");
	EXPECT(scoria_call(device, "fft", ((scoria_tensor[]){t[0], {TENSOR("spectrum", COMPLEX128, 1), (double[2]){0}}}), 2, NULL),
		SCORIA_ERROR_TYPE, "want complex64");
	EXPECT(scoria_call(device, "fft", ((scoria_tensor[]){t[0], {TENSOR("spectrum", COMPLEX64, 2), data, 0, 8}}), 2, NULL),
		SCORIA_ERROR_ARGUMENT, "no buffer");

	/* Tensors from a later header work unless they use what is new. */
	struct { scoria_tensor known; int64_t added; } later[] = {{t[0], 0}, {t[1], 0}};
	later[0].known.size = later[1].known.size = sizeof *later;
	OK(scoria_call(device, "fft", &later->known, 2, NULL));
	later[1].added = 1;
	EXPECT(scoria_call(device, "fft", &later->known, 2, NULL), SCORIA_ERROR_UNSUPPORTED, "ABI version");

	scoria_device_options negative = {sizeof negative, .submission_work = -1};
	EXPECT(scoria_device_open(&(scoria_device){0}, &negative), SCORIA_ERROR_ARGUMENT, "submission_work");
}

int main(void) {
	OK(scoria_device_open(&device, &(scoria_device_options){sizeof(scoria_device_options), .validate = 1}));
	interpolation();
	attention();
	buffers();
	plans();
	in_place();
	solving();
	mistakes();
	OK(scoria_close(device));
	puts("done");
	return 0;
}
