/* Calls the library wrongly in each way that it can detect, and prints the calls whose outcome is unexpected. */
#include "expect.h"

int main(void) {
	scoria_device device;
	scoria_fft fft;
	EXPECT(scoria_device_open(NULL, NULL), SCORIA_ERROR_ARGUMENT, "NULL");
	EXPECT(scoria_device_open(&device, &(scoria_device_options){0}), SCORIA_ERROR_ARGUMENT, "sizeof");
	scoria_device_options absent = {.size = sizeof absent, .device = "no such card"};
	EXPECT(scoria_device_open(&device, &absent), SCORIA_ERROR_NO_DEVICE, "no such card");

	/* Structs from a later header work unless they use what is new, and those from an earlier one always do. */
	struct { scoria_device_options known; int64_t added; } later = {{.size = sizeof later, .validate = 1}, 1};
	EXPECT(scoria_device_open(&device, &later.known), SCORIA_ERROR_UNSUPPORTED, "ABI version");
	later.added = 0;
	EXPECT(scoria_device_open(&device, &later.known), SCORIA_OK, "");
	scoria_fft_options earlier = {offsetof(scoria_fft_options, norm), SCORIA_COMPLEX64, (int64_t[]){4}, 1, NULL, 0, "not read"};
	EXPECT(scoria_fft_create(device, &fft, &earlier), SCORIA_OK, "");

	float data[9] = {0};
	scoria_array good = {data, SCORIA_COMPLEX64, 1, (int64_t[]){4}};
	EXPECT(scoria_fft_forward(fft, &good, &good), SCORIA_OK, "");
	EXPECT(scoria_fft_forward(fft, &good, NULL), SCORIA_ERROR_ARGUMENT, "NULL");
	EXPECT(scoria_fft_forward(fft, &good, &((scoria_array){NULL, good.type, 1, good.shape})), SCORIA_ERROR_ARGUMENT, "NULL");
	EXPECT(scoria_fft_forward(fft, &good, &((scoria_array){(char *)data + 1, good.type, 1, good.shape})), SCORIA_ERROR_ARGUMENT, "multiple of 4");
	EXPECT(scoria_fft_forward(fft, &good, &((scoria_array){data, 99, 1, good.shape})), SCORIA_ERROR_TYPE, "want complex64");
	EXPECT(scoria_fft_forward(fft, &good, &((scoria_array){data, good.type, -1, good.shape})), SCORIA_ERROR_ARGUMENT, "0 to 64");
	EXPECT(scoria_fft_forward(fft, &good, &((scoria_array){data, good.type, 1, (int64_t[]){INT64_MAX}})), SCORIA_ERROR_ARGUMENT, "at most");
	EXPECT(scoria_fbp_run(fft, &good, &good), SCORIA_ERROR_HANDLE, "want a scoria_fbp");
	scoria_recon recon;
	scoria_recon_message message = {sizeof message};
	scoria_recon_array scan = {sizeof scan, "scan", SCORIA_UINT16, 2, (int64_t[]){8, 16}};
	EXPECT(scoria_recon_start(device, &recon, NULL), SCORIA_ERROR_ARGUMENT, "no scan");
	OK(scoria_recon_start(device, &recon, &(scoria_recon_options){sizeof(scoria_recon_options), .arrays = &scan, .array_count = 1}));
	EXPECT(scoria_recon_transfer(recon, data, 8), SCORIA_ERROR_HANDLE, "no data");
	while (message.kind != SCORIA_RECON_READ && scoria_recon_next(recon, &message) == SCORIA_OK) {
	}
	EXPECT(scoria_recon_transfer(recon, data, message.bytes - 1), SCORIA_ERROR_ARGUMENT, "want the message's");
	EXPECT(scoria_recon_transfer(recon, NULL, message.bytes), SCORIA_ERROR_ARGUMENT, "NULL");
	EXPECT(scoria_recon_next(recon, &message), SCORIA_ERROR_ARGUMENT, "asks for data"); /* and the device closes on it */

	EXPECT(scoria_fft_forward(12345, &good, &good), SCORIA_ERROR_HANDLE, "not a handle");

	scoria_fbp fbp;
	OK(scoria_fbp_create(device, &fbp, &(scoria_fbp_options){sizeof(scoria_fbp_options), .angle_count = 2, .bins = 2}));
	scoria_array square = {data, SCORIA_FLOAT32, 2, (int64_t[]){2, 2}}, shifted = square;
	shifted.data = data + 3;
	EXPECT(scoria_fbp_run(fbp, &shifted, &square), SCORIA_ERROR_ARGUMENT, "overlaps");
	EXPECT(scoria_fbp_filter(fbp, &shifted, &square), SCORIA_ERROR_ARGUMENT, "not the same array");
	OK(scoria_fbp_filter(fbp, &square, &square));

	EXPECT(scoria_close(device), SCORIA_OK, "");
	EXPECT(scoria_fft_forward(fft, &good, &good), SCORIA_ERROR_HANDLE, "closed");
	EXPECT(scoria_close(fft), SCORIA_OK, "");
	puts("done");
	return 0;
}
