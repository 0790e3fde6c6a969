package engine

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/scoria/scoria/vk"
)

const (
	vulkan11 = 1<<22 | 1<<12

	validationLayer      = "VK_LAYER_KHRONOS_validation"
	portabilityExtension = "VK_KHR_portability_enumeration"
)

var openLoader = sync.OnceValues(vk.OpenLoader)

// instanceLifetimes keeps one instance from unloading a driver while another loads it,
// which older loaders do not guard against.
var instanceLifetimes sync.Mutex

type instance struct {
	loader    vk.Loader
	handle    vk.Instance
	vk        *vk.InstanceCommands
	messenger *messenger // nil without validation
}

func newInstance(validate func(string)) (*instance, error) {
	loader, err := openLoader()
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrNoLoader, installAdvice(), err)
	}
	global := loader.Global()
	if global.EnumerateInstanceVersion == nil {
		return nil, fmt.Errorf("%w for version 1.1, only 1.0: %s", ErrNoLoader, installAdvice())
	}
	inst := &instance{loader: loader}
	if err := inst.create(global, validate != nil); err != nil {
		return nil, err
	}
	inst.vk = loader.Instance(inst.handle)
	if validate != nil {
		if inst.messenger, err = newMessenger(inst, validate); err != nil {
			inst.destroy()
			return nil, err
		}
	}
	return inst, nil
}

func (inst *instance) create(global *vk.GlobalCommands, validate bool) error {
	instanceLifetimes.Lock()
	defer instanceLifetimes.Unlock()
	info := vk.InstanceCreateInfo{
		SType: vk.StructureTypeInstanceCreateInfo,
		PApplicationInfo: &vk.ApplicationInfo{
			SType: vk.StructureTypeApplicationInfo, PEngineName: vk.CString("Scoria"), ApiVersion: vulkan11,
		},
	}
	offered, err := listExtensions(func(count *uint32, list *vk.ExtensionProperties) vk.Result {
		return global.EnumerateInstanceExtensionProperties(nil, count, list)
	})
	if err != nil {
		return err
	}
	var extensions []string
	if slices.Contains(offered, portabilityExtension) { // without it the loader hides MoltenVK
		extensions = append(extensions, portabilityExtension)
		info.Flags |= vk.InstanceCreateEnumeratePortabilityBitKHR
	}
	if validate {
		extensions = append(extensions, "VK_EXT_debug_utils", "VK_EXT_validation_features")
		info.EnabledLayerCount, info.PpEnabledLayerNames = cStrings([]string{validationLayer})
		info.PNext = unsafe.Pointer(&vk.ValidationFeaturesEXT{
			SType:                          vk.StructureTypeValidationFeaturesEXT,
			EnabledValidationFeatureCount:  1,
			PEnabledValidationFeatures:     new(vk.ValidationFeatureEnableSynchronizationValidationEXT),
			DisabledValidationFeatureCount: 1,
			PDisabledValidationFeatures:    new(vk.ValidationFeatureDisableShaderValidationCacheEXT),
		})
	}
	info.EnabledExtensionCount, info.PpEnabledExtensionNames = cStrings(extensions)

	switch result := global.CreateInstance(&info, nil, &inst.handle); result {
	case vk.ErrorIncompatibleDriver:
		return fmt.Errorf("%w: no driver was found: %s", ErrNoDevice, installAdvice())
	case vk.ErrorLayerNotPresent:
		return errors.New(validationLayer + " is missing: install vulkan-validationlayers or the Vulkan SDK")
	default:
		return check("vkCreateInstance", result)
	}
}

func (inst *instance) destroy() {
	instanceLifetimes.Lock()
	defer instanceLifetimes.Unlock()
	if inst.messenger != nil {
		inst.messenger.destroy(inst)
	}
	inst.vk.DestroyInstance(inst.handle, nil)
}

// physicalDevices returns the usable devices, ranked. There is at least one.
func (inst *instance) physicalDevices() ([]*physical, error) {
	handles, result := enumerate(func(count *uint32, list *vk.PhysicalDevice) vk.Result {
		return inst.vk.EnumeratePhysicalDevices(inst.handle, count, list)
	})
	// The loader reports drivers that find no hardware as a failure to initialize.
	if result < 0 && result != vk.ErrorInitializationFailed {
		return nil, check("vkEnumeratePhysicalDevices", result)
	}
	var usable []*physical
	reasons := ""
	for _, handle := range handles {
		if p, err := inst.describe(handle); err != nil {
			reasons += err.Error() + ": "
		} else {
			usable = append(usable, p)
		}
	}
	if len(usable) == 0 {
		return nil, fmt.Errorf("%w: %s%s", ErrNoDevice, reasons, installAdvice())
	}
	rank(usable)
	return usable, nil
}

// enumerate makes Vulkan's pair of calls, for the count and then the list.
func enumerate[T any](call func(count *uint32, list *T) vk.Result) ([]T, vk.Result) {
	for {
		var count uint32
		if result := call(&count, nil); result < 0 || count == 0 {
			return nil, result
		}
		list := make([]T, count)
		if result := call(&count, &list[0]); result < 0 {
			return nil, result
		} else if result != vk.Incomplete {
			return list[:count], result
		}
	}
}

func listExtensions(call func(count *uint32, list *vk.ExtensionProperties) vk.Result) ([]string, error) {
	list, result := enumerate(call)
	var names []string
	for _, extension := range list {
		names = append(names, vk.GoString(extension.ExtensionName[:]))
	}
	return names, check("listing extensions", result)
}

func cStrings(texts []string) (uint32, **byte) {
	var list []*byte
	for _, text := range texts {
		list = append(list, vk.CString(text))
	}
	return uint32(len(list)), unsafe.SliceData(list)
}
