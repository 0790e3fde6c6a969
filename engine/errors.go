package engine

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/scoria/scoria/vk"
)

// Errors to test for with [errors.Is]. Each comes wrapped with its cause and what to do about it.
var (
	// ErrNoLoader means that the system has no Vulkan loader.
	ErrNoLoader = errors.New("no Vulkan loader")
	// ErrNoDevice means that no driver is installed, or that no device matches [Options.Device].
	ErrNoDevice = errors.New("no Vulkan device")
	// ErrOutOfMemory leaves the device usable.
	ErrOutOfMemory = errors.New("out of memory")
	// ErrDeviceLost is lasting: every later call on the device returns it. A new [Open] can work.
	ErrDeviceLost = errors.New("device lost")
	// ErrUnsupported means that a kernel needs a feature that the device lacks.
	ErrUnsupported = errors.New("not supported by the device")
	// ErrClosed means that a device, tensor or program was used after Close.
	ErrClosed = errors.New("use after close")
)

const (
	outOfMemoryAdvice = "close tensors and programs that are no longer needed, or work on smaller pieces"
	deviceLostAdvice  = "close the device and open it again; if it recurs, the driver's watchdog may be " +
		"ending long work, so lower Limits.SubmissionWork or use a GPU that drives no display"
)

func installAdvice() string {
	switch runtime.GOOS {
	case "darwin":
		return "install the Vulkan SDK, or run: brew install vulkan-loader molten-vk"
	case "windows":
		return "install the latest driver from the GPU's vendor"
	}
	return "install the loader and the GPU's driver, or Mesa's software driver " +
		"(on Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)"
}

// check turns the result of a Vulkan call into an error.
func check(call string, result vk.Result) error {
	switch result {
	case vk.ErrorOutOfDeviceMemory, vk.ErrorOutOfHostMemory, vk.ErrorTooManyObjects, vk.ErrorMemoryMapFailed:
		return fmt.Errorf("%w (%s: %v): %s", ErrOutOfMemory, call, result, outOfMemoryAdvice)
	case vk.ErrorDeviceLost:
		return fmt.Errorf("%w (%s: %v): %s", ErrDeviceLost, call, result, deviceLostAdvice)
	}
	if result < 0 {
		return fmt.Errorf("%s: %v", call, result)
	}
	return nil
}

// checkFinished is check for a wait with no time limit. Some drivers give up on one all the same, with a result
// that Vulkan does not count as an error.
func checkFinished(call string, result vk.Result) error {
	if result > vk.Success {
		return fmt.Errorf("%w (%s: %v): %s", ErrDeviceLost, call, result, deviceLostAdvice)
	}
	return check(call, result)
}

// wrap names the call that failed. It keeps nil.
func wrap(call string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("engine.%s: %w", call, err)
}

// create makes a vkCreate call. It sets handle only on success, since a failed call may leave anything there.
func create[Info, Handle any](name string, call func(vk.Device, *Info, unsafe.Pointer, *Handle) vk.Result,
	device vk.Device, info *Info, handle *Handle,
) error {
	var made Handle
	err := check(name, call(device, info, nil, &made))
	if err == nil {
		*handle = made
	}
	return err
}
