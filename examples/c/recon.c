/* Reconstructs a scan that lies in this program's memory: four rows of a disc's line integrals. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "scoria.h"

enum { ANGLES = 90, ROWS = 4, BINS = 64 };

static void check(scoria_status status) {
	if (status != SCORIA_OK) {
		fprintf(stderr, "%s\n", scoria_last_error());
		exit(1);
	}
}

/* Gives the box that a message asks for. Every line of this scan is the same. */
static void give_lines(scoria_recon recon, const scoria_recon_message *m) {
	float *box = malloc(m->bytes);
	for (int64_t i = 0; i < m->count[0] * m->count[1] * m->count[2]; i++) {
		float t = m->start[2] + i % m->count[2] - (BINS - 1) / 2.0f;
		box[i] = 2 * sqrtf(fmaxf(400 - t * t, 0));
	}
	check(scoria_recon_transfer(recon, box, m->bytes));
	free(box);
}

int main(void) {
	static float volume[ROWS][BINS][BINS];
	scoria_recon_array scan = {sizeof scan, "scan", SCORIA_FLOAT32, 3, (int64_t[]){ANGLES, ROWS, BINS}};
	const char *flags[] = {"--no-log", "--axis=31.5", "--filter=hann"};
	scoria_recon_options options = {sizeof options, .flags = flags, .flag_count = 3, .arrays = &scan, .array_count = 1};

	scoria_device device;
	scoria_recon recon;
	check(scoria_device_open(&device, NULL));
	check(scoria_recon_start(device, &recon, &options));
	scoria_recon_message m = {sizeof m};
	while (m.kind != SCORIA_RECON_DONE) {
		check(scoria_recon_next(recon, &m));
		if (m.kind == SCORIA_RECON_READ) {
			give_lines(recon, &m);
		} else if (m.kind == SCORIA_RECON_SLICES) {
			check(scoria_recon_transfer(recon, volume[m.start[0]], m.bytes));
		}
	}
	printf("density %.1f\n", volume[ROWS - 1][BINS / 2][BINS / 2]);
	check(scoria_close(device));
}
