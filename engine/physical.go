package engine

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/scoria/scoria/vk"
)

const (
	driverExtension        = "VK_KHR_driver_properties"
	float16Extension       = "VK_KHR_shader_float16_int8"
	atomicFloatExtension   = "VK_EXT_shader_atomic_float"
	statisticsExtension    = "VK_KHR_pipeline_executable_properties"
	budgetExtension        = "VK_EXT_memory_budget"
	importExtension        = "VK_EXT_external_memory_host"
	subsetExtension        = "VK_KHR_portability_subset"
	floatControlsExtension = "VK_KHR_shader_float_controls"
	formatFlagsExtension   = "VK_KHR_format_feature_flags2"
)

// physical is what a driver says of one of its devices.
type physical struct {
	handle     vk.PhysicalDevice
	info       Info
	properties vk.PhysicalDeviceProperties
	driverID   vk.DriverId // 0 if the driver does not say
	statistics bool        // whether the device is opened with statisticsExtension
	memory     vk.PhysicalDeviceMemoryProperties
	extensions []string
	families   []vk.QueueFamilyProperties
	queues     queuePlan

	importAlignment int // 0 without importExtension
}

func (inst *instance) describe(handle vk.PhysicalDevice) (*physical, error) {
	p := &physical{handle: handle}
	inst.vk.GetPhysicalDeviceProperties(handle, &p.properties)
	name, version := vk.GoString(p.properties.DeviceName[:]), p.properties.ApiVersion
	if version < vulkan11 {
		return nil, fmt.Errorf("%s has Vulkan 1.0, and 1.1 is needed", name)
	}
	p.families, _ = enumerate(func(count *uint32, list *vk.QueueFamilyProperties) vk.Result {
		inst.vk.GetPhysicalDeviceQueueFamilyProperties(handle, count, list)
		return vk.Success
	})
	family := chooseFamily(p.families)
	if family < 0 {
		return nil, fmt.Errorf("%s has no compute queue", name)
	}
	var err error
	p.extensions, err = listExtensions(func(count *uint32, list *vk.ExtensionProperties) vk.Result {
		return inst.vk.EnumerateDeviceExtensionProperties(handle, nil, count, list)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	inst.vk.GetPhysicalDeviceMemoryProperties(handle, &p.memory)

	driver := &vk.PhysicalDeviceDriverProperties{SType: vk.StructureTypePhysicalDeviceDriverProperties}
	ids := &vk.PhysicalDeviceIDProperties{SType: vk.StructureTypePhysicalDeviceIDProperties}
	subgroup := &vk.PhysicalDeviceSubgroupProperties{
		SType: vk.StructureTypePhysicalDeviceSubgroupProperties, PNext: unsafe.Pointer(ids),
	}
	maintenance := &vk.PhysicalDeviceMaintenance3Properties{
		SType: vk.StructureTypePhysicalDeviceMaintenance3Properties, PNext: unsafe.Pointer(subgroup),
	}
	if slices.Contains(p.extensions, driverExtension) {
		ids.PNext = unsafe.Pointer(driver)
	}
	properties := &vk.PhysicalDeviceProperties2{
		SType: vk.StructureTypePhysicalDeviceProperties2, PNext: unsafe.Pointer(maintenance),
	}
	imports := &vk.PhysicalDeviceExternalMemoryHostPropertiesEXT{
		SType: vk.StructureTypePhysicalDeviceExternalMemoryHostPropertiesEXT,
	}
	if slices.Contains(p.extensions, importExtension) {
		imports.PNext, properties.PNext = properties.PNext, unsafe.Pointer(imports)
	}
	inst.vk.GetPhysicalDeviceProperties2(handle, properties)

	p.driverID = driver.DriverID
	p.importAlignment = int(imports.MinImportedHostPointerAlignment)
	kind := kindOf(p.properties.DeviceType)
	p.queues = planQueues(p.families, kind, uint32(family))
	p.info = Info{
		Name:         name,
		Driver:       strings.TrimSpace(vk.GoString(driver.DriverName[:]) + " " + vk.GoString(driver.DriverInfo[:])),
		UUID:         ids.DeviceUUID,
		Kind:         kind,
		Vulkan:       fmt.Sprintf("%d.%d.%d", version>>22&0x7f, version>>12&0x3ff, version&0xfff),
		Variant:      Hardware,
		Staging:      !kind.sharesHostMemory(),
		Outdated:     p.quirks().faults.has(slowLoads),
		SubgroupSize: int(subgroup.SubgroupSize),
		Features:     inst.features(p, subgroup) &^ p.quirks().broken,
		Limits:       p.limits(kind, maintenance.MaxMemoryAllocationSize).tightened(Limits{}),
	}
	if kind == CPU {
		p.info.Variant = Software
	}
	if p.quirks().faults.has(limitsLoops) {
		p.info.Limits.Bindings-- // for the alarm
	}
	return p, nil
}

func kindOf(deviceType vk.PhysicalDeviceType) Kind {
	switch deviceType {
	case vk.PhysicalDeviceTypeDiscreteGPU:
		return DiscreteGPU
	case vk.PhysicalDeviceTypeIntegratedGPU:
		return IntegratedGPU
	case vk.PhysicalDeviceTypeVirtualGPU:
		return VirtualGPU
	case vk.PhysicalDeviceTypeCPU:
		return CPU
	}
	return OtherDevice
}

// featureChain holds the Vulkan structs behind Features, to query them or to turn them on.
type featureChain struct {
	core       vk.PhysicalDeviceFeatures2
	storage16  vk.PhysicalDevice16BitStorageFeatures
	float16    vk.PhysicalDeviceShaderFloat16Int8Features
	atomics    vk.PhysicalDeviceShaderAtomicFloatFeaturesEXT
	statistics vk.PhysicalDevicePipelineExecutablePropertiesFeaturesKHR
}

// newFeatureChain links only the structs of the given extensions.
func newFeatureChain(extensions []string) *featureChain {
	c := new(featureChain)
	c.core.SType, c.core.PNext = vk.StructureTypePhysicalDeviceFeatures2, unsafe.Pointer(&c.storage16)
	c.storage16.SType = vk.StructureTypePhysicalDevice16bitStorageFeatures
	c.float16.SType = vk.StructureTypePhysicalDeviceShaderFloat16Int8Features
	c.atomics.SType = vk.StructureTypePhysicalDeviceShaderAtomicFloatFeaturesEXT
	next := &c.storage16.PNext
	if slices.Contains(extensions, float16Extension) {
		*next, next = unsafe.Pointer(&c.float16), &c.float16.PNext
	}
	if slices.Contains(extensions, atomicFloatExtension) {
		*next, next = unsafe.Pointer(&c.atomics), &c.atomics.PNext
	}
	if slices.Contains(extensions, statisticsExtension) {
		c.statistics.SType = vk.StructureTypePhysicalDevicePipelineExecutablePropertiesFeaturesKHR
		c.statistics.PipelineExecutableInfo = 1 // the extension's one feature, which it must have
		*next = unsafe.Pointer(&c.statistics)
	}
	return c
}

func (c *featureChain) switches() map[Features]*uint32 {
	return map[Features]*uint32{
		Float64:        &c.core.Features.ShaderFloat64,
		Int64:          &c.core.Features.ShaderInt64,
		Int16:          &c.core.Features.ShaderInt16,
		Float16:        &c.float16.ShaderFloat16,
		Storage16:      &c.storage16.StorageBuffer16BitAccess,
		FloatAtomicAdd: &c.atomics.ShaderBufferFloat32AtomicAdd,

		SharedFloatAtomicAdd: &c.atomics.ShaderSharedFloat32AtomicAdd,
		StoreWithoutFormat:   &c.core.Features.ShaderStorageImageWriteWithoutFormat,
		LoadWithoutFormat:    &c.core.Features.ShaderStorageImageReadWithoutFormat,
	}
}

func (inst *instance) features(p *physical, subgroup *vk.PhysicalDeviceSubgroupProperties) (features Features) {
	chain := newFeatureChain(p.extensions)
	inst.vk.GetPhysicalDeviceFeatures2(p.handle, &chain.core)
	for feature, on := range chain.switches() {
		if *on != 0 {
			features |= feature
		}
	}
	if inst.canImport(p) {
		features |= HostImport
	}
	if subgroup.SupportedStages&vk.ShaderStageComputeBit != 0 {
		features |= Features(subgroup.SupportedOperations) * SubgroupBasic & subgroupFeatures
	}
	if inst.preservesNaN(p) {
		features |= PreserveNaN
	}
	return features
}

func (inst *instance) preservesNaN(p *physical) bool {
	if !slices.Contains(p.extensions, floatControlsExtension) {
		return false
	}
	controls := &vk.PhysicalDeviceFloatControlsProperties{SType: vk.StructureTypePhysicalDeviceFloatControlsProperties}
	inst.vk.GetPhysicalDeviceProperties2(p.handle, &vk.PhysicalDeviceProperties2{
		SType: vk.StructureTypePhysicalDeviceProperties2, PNext: unsafe.Pointer(controls),
	})
	return controls.ShaderSignedZeroInfNanPreserveFloat32 != 0
}

// createDevice turns on exactly the given features, so that validation catches the use of a hidden one.
func (inst *instance) createDevice(p *physical, features Features) (vk.Device, error) {
	var extensions []string
	if features.Has(Float16) {
		extensions = append(extensions, float16Extension)
	}
	if features.Has(PreserveNaN) {
		extensions = append(extensions, floatControlsExtension)
	}
	if features&(FloatAtomicAdd|SharedFloatAtomicAdd) != 0 {
		extensions = append(extensions, atomicFloatExtension)
	}
	if features.Has(HostImport) {
		extensions = append(extensions, importExtension)
	}
	if p.statistics {
		extensions = append(extensions, statisticsExtension)
	}
	if slices.Contains(p.extensions, subsetExtension) { // required whenever it is listed
		extensions = append(extensions, subsetExtension)
	}
	chain := newFeatureChain(extensions)
	for feature, on := range chain.switches() {
		*on = uint32(bit(features.Has(feature)))
	}
	queues := p.queues.createInfos()
	info := vk.DeviceCreateInfo{
		SType: vk.StructureTypeDeviceCreateInfo, PNext: unsafe.Pointer(&chain.core),
		QueueCreateInfoCount: uint32(len(queues)), PQueueCreateInfos: &queues[0],
	}
	info.EnabledExtensionCount, info.PpEnabledExtensionNames = cStrings(extensions)
	var device vk.Device
	err := check("vkCreateDevice", inst.vk.CreateDevice(p.handle, &info, nil, &device))
	return device, err
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
