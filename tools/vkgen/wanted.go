package main

// wantedCommands are the calls that the engine makes. Every type that they reach is generated too.
var wantedCommands = []string{
	"vkEnumerateInstanceVersion", "vkEnumerateInstanceExtensionProperties", "vkCreateInstance",

	"vkDestroyInstance", "vkEnumeratePhysicalDevices", "vkEnumerateDeviceExtensionProperties",
	"vkGetPhysicalDeviceProperties", "vkGetPhysicalDeviceProperties2", "vkGetPhysicalDeviceFeatures2",
	"vkGetPhysicalDeviceMemoryProperties", "vkGetPhysicalDeviceQueueFamilyProperties",
	"vkCreateDebugUtilsMessengerEXT", "vkDestroyDebugUtilsMessengerEXT", "vkCreateDevice",

	"vkDestroyDevice", "vkGetDeviceQueue", "vkQueueSubmit",
	"vkAllocateMemory", "vkFreeMemory", "vkMapMemory",
	"vkFlushMappedMemoryRanges", "vkInvalidateMappedMemoryRanges",
	"vkCreateBuffer", "vkDestroyBuffer", "vkGetBufferMemoryRequirements", "vkBindBufferMemory",
	"vkCreateFence", "vkDestroyFence", "vkResetFences", "vkWaitForFences",
	"vkCreateQueryPool", "vkDestroyQueryPool", "vkGetQueryPoolResults",
	"vkCreateShaderModule", "vkDestroyShaderModule",
	"vkCreatePipelineCache", "vkDestroyPipelineCache", "vkGetPipelineCacheData",
	"vkCreateComputePipelines", "vkDestroyPipeline", "vkCreatePipelineLayout", "vkDestroyPipelineLayout",
	"vkCreateDescriptorSetLayout", "vkDestroyDescriptorSetLayout",
	"vkCreateDescriptorPool", "vkDestroyDescriptorPool", "vkAllocateDescriptorSets", "vkUpdateDescriptorSets",
	"vkCreateCommandPool", "vkDestroyCommandPool", "vkAllocateCommandBuffers",
	"vkBeginCommandBuffer", "vkEndCommandBuffer",
	"vkCmdBindPipeline", "vkCmdBindDescriptorSets", "vkCmdPushConstants", "vkCmdDispatch",
	"vkCmdCopyBuffer", "vkCmdFillBuffer", "vkCmdCopyBufferToImage", "vkCmdPipelineBarrier",
	"vkCmdResetQueryPool", "vkCmdWriteTimestamp",
}

// wantedStructs are reached only through a pNext chain or a callback.
var wantedStructs = []string{
	"VkPhysicalDeviceIDProperties", "VkPhysicalDeviceSubgroupProperties",
	"VkPhysicalDeviceMaintenance3Properties", "VkPhysicalDeviceDriverProperties",
	"VkPhysicalDevice16BitStorageFeatures", "VkPhysicalDeviceShaderFloat16Int8Features",
	"VkPhysicalDeviceShaderAtomicFloatFeaturesEXT",
	"VkValidationFeaturesEXT", "VkDebugUtilsMessengerCallbackDataEXT",
}

// wantedConstants come from later versions or extensions. An enum's original values are always generated.
var wantedConstants = []string{
	"VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR", "VK_ERROR_OUT_OF_POOL_MEMORY",
}

// sparseEnums are long lists of which only wanted values are generated.
var sparseEnums = []string{"VkStructureType", "VkObjectType", "VkDriverId"}

// opaqueStructs are only ever passed as nil.
var opaqueStructs = []string{
	"VkAllocationCallbacks", "VkCommandBufferInheritanceInfo", "VkCopyDescriptorSet", "VkDescriptorImageInfo",
	"VkDebugUtilsLabelEXT", "VkDebugUtilsObjectNameInfoEXT",
}
