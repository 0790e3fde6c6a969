/* Reconstructs a disc of density 1 through the C interface, and shows what an error looks like.
 *
 *   make library && cc examples/c/disc.c -Ibin -Lbin -lscoria -lm -Wl,-rpath,"$PWD/bin" -o bin/disc && bin/disc */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "scoria.h"

enum { ANGLES = 180, BINS = 128, RADIUS = 40 };

static void check(scoria_status status) {
	if (status != SCORIA_OK) {
		fprintf(stderr, "%s\n", scoria_last_error());
		exit(1);
	}
}

int main(void) {
	static float sinogram[ANGLES][BINS], slice[BINS][BINS];
	for (int angle = 0; angle < ANGLES; angle++) {
		for (int bin = 0; bin < BINS; bin++) {
			sinogram[angle][bin] = (float)(2 * sqrt(fmax(0, RADIUS * RADIUS - pow(bin - (BINS - 1) / 2.0, 2))));
		}
	}

	scoria_device device;
	check(scoria_device_open(&device, NULL));
	scoria_fbp fbp;
	scoria_fbp_options options = {.size = sizeof options, .angle_count = ANGLES, .bins = BINS, .filter = "hann"};
	check(scoria_fbp_create(device, &fbp, &options));

	scoria_array in = {sinogram, SCORIA_FLOAT32, 2, (int64_t[]){ANGLES, BINS}};
	scoria_array out = {slice, SCORIA_FLOAT32, 2, (int64_t[]){BINS, BINS}};
	check(scoria_fbp_run(fbp, &out, &in));
	printf("density %.2f\n", slice[BINS / 2][BINS / 2]);

	scoria_status status = scoria_fbp_run(fbp, &in, &out);
	printf("error %d: %s\n", status, scoria_last_error());

	check(scoria_close(device)); /* and the plan with it */
	return 0;
}
