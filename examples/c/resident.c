/* Transforms a signal and transforms it back, with the spectrum staying on the device between the two calls. */
#include <stdio.h>
#include <stdlib.h>

#include "scoria.h"

static scoria_device device;

static void check(scoria_status status) {
	if (status != SCORIA_OK) {
		fprintf(stderr, "%s\n", scoria_last_error());
		scoria_close(device);
		exit(1);
	}
}

int main(void) {
	float samples[4] = {1, 2, 3, 4}, restored[4], lowest[2];
	scoria_buffer buffer;
	check(scoria_device_open(&device, NULL));
	check(scoria_buffer_create(device, &buffer, 3 * sizeof lowest));

	scoria_tensor tensors[] = {
		{sizeof *tensors, "spectrum", SCORIA_COMPLEX64, 1, (int64_t[]){3}, .buffer = buffer},
		{sizeof *tensors, "signal", SCORIA_FLOAT32, 1, (int64_t[]){4}, .data = samples},
	};
	check(scoria_call(device, "fft", tensors, 2, "{\"norm\": \"ortho\"}"));
	tensors[1].data = restored;
	check(scoria_call(device, "fft_inverse", tensors, 2, "{\"norm\": \"ortho\"}"));
	check(scoria_buffer_read(buffer, lowest, 0, sizeof lowest));

	printf("%.2f at frequency 0, and back to %.2f ... %.2f\n", lowest[0], restored[0], restored[3]);
	return scoria_close(device);
}
