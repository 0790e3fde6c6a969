package main

// wantedCommands are the calls that the engine makes. Every type that they reach is generated too.
var wantedCommands = []string{
	"vkEnumerateInstanceVersion", "vkEnumerateInstanceExtensionProperties", "vkCreateInstance",

	"vkDestroyInstance", "vkEnumeratePhysicalDevices", "vkEnumerateDeviceExtensionProperties",
	"vkGetPhysicalDeviceProperties", "vkGetPhysicalDeviceProperties2", "vkGetPhysicalDeviceFeatures2",
	"vkGetPhysicalDeviceMemoryProperties", "vkGetPhysicalDeviceQueueFamilyProperties",
	"vkGetPhysicalDeviceMemoryProperties2", "vkGetPhysicalDeviceExternalBufferProperties",
	"vkGetPhysicalDeviceFormatProperties2", "vkGetPhysicalDeviceImageFormatProperties",
	"vkCreateDebugUtilsMessengerEXT", "vkDestroyDebugUtilsMessengerEXT", "vkCreateDevice",

	"vkDestroyDevice", "vkGetDeviceQueue", "vkQueueSubmit",
	"vkAllocateMemory", "vkFreeMemory", "vkMapMemory", "vkGetMemoryHostPointerPropertiesEXT",
	"vkFlushMappedMemoryRanges", "vkInvalidateMappedMemoryRanges",
	"vkCreateBuffer", "vkDestroyBuffer", "vkGetBufferMemoryRequirements", "vkBindBufferMemory",
	"vkCreateImage", "vkDestroyImage", "vkGetImageMemoryRequirements", "vkBindImageMemory",
	"vkCreateImageView", "vkDestroyImageView", "vkCreateSampler", "vkDestroySampler",
	"vkCreateFence", "vkDestroyFence", "vkResetFences", "vkWaitForFences",
	"vkCreateQueryPool", "vkDestroyQueryPool", "vkGetQueryPoolResults",
	"vkCreateShaderModule", "vkDestroyShaderModule",
	"vkCreatePipelineCache", "vkDestroyPipelineCache", "vkGetPipelineCacheData",
	"vkCreateComputePipelines", "vkDestroyPipeline", "vkCreatePipelineLayout", "vkDestroyPipelineLayout",
	"vkGetPipelineExecutableStatisticsKHR",
	"vkCreateDescriptorSetLayout", "vkDestroyDescriptorSetLayout",
	"vkCreateDescriptorPool", "vkDestroyDescriptorPool", "vkAllocateDescriptorSets", "vkUpdateDescriptorSets",
	"vkCreateCommandPool", "vkDestroyCommandPool", "vkAllocateCommandBuffers",
	"vkBeginCommandBuffer", "vkEndCommandBuffer",
	"vkCmdBindPipeline", "vkCmdBindDescriptorSets", "vkCmdPushConstants", "vkCmdDispatch", "vkCmdDispatchIndirect",
	"vkCmdCopyBuffer", "vkCmdFillBuffer", "vkCmdUpdateBuffer", "vkCmdPipelineBarrier",
	"vkCmdCopyBufferToImage", "vkCmdCopyImageToBuffer", "vkCmdClearColorImage",
	"vkCmdResetQueryPool", "vkCmdWriteTimestamp",
}

// wantedStructs are reached only through a pNext chain, a callback or an opaque pointer.
var wantedStructs = []string{
	"VkPhysicalDeviceIDProperties", "VkPhysicalDeviceSubgroupProperties",
	"VkPhysicalDeviceMaintenance3Properties", "VkPhysicalDeviceDriverProperties",
	"VkPhysicalDevice16BitStorageFeatures", "VkPhysicalDeviceShaderFloat16Int8Features",
	"VkPhysicalDeviceShaderAtomicFloatFeaturesEXT", "VkPhysicalDeviceFloatControlsProperties",
	"VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR", "VkPhysicalDeviceMemoryBudgetPropertiesEXT",
	"VkPhysicalDeviceExternalMemoryHostPropertiesEXT", "VkImportMemoryHostPointerInfoEXT",
	"VkExternalMemoryBufferCreateInfo", "VkDescriptorImageInfo", "VkImageViewUsageCreateInfo",
	"VkFormatProperties3",
	"VkValidationFeaturesEXT", "VkDebugUtilsMessengerCallbackDataEXT",
}

// wantedConstants come from later versions or extensions. An enum's original values are always generated.
var wantedConstants = []string{
	"VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR", "VK_ERROR_OUT_OF_POOL_MEMORY",
	"VK_ERROR_INVALID_EXTERNAL_HANDLE", "VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT",
	"VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR", "VK_DRIVER_ID_MOLTENVK", "VK_DRIVER_ID_MESA_LLVMPIPE",
	"VK_DRIVER_ID_GOOGLE_SWIFTSHADER", "VK_FORMAT_FEATURE_TRANSFER_SRC_BIT", "VK_FORMAT_FEATURE_TRANSFER_DST_BIT",
}

// sparseEnums are long lists of which only wanted values are generated.
var sparseEnums = []string{"VkStructureType", "VkObjectType", "VkDriverId", "VkFormat"}

// opaqueStructs are pointed to by an unsafe.Pointer. The fields that do so are released, and keep that type.
var opaqueStructs = []string{
	"VkAllocationCallbacks", "VkCommandBufferInheritanceInfo", "VkCopyDescriptorSet", "VkDescriptorImageInfo",
	"VkDebugUtilsLabelEXT", "VkDebugUtilsObjectNameInfoEXT",
}
