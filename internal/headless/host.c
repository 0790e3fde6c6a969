//go:build cgo

#include "host.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void must(VkResult result, const char *call) {
    if (result < 0) {
        fprintf(stderr, "%s: %d\n", call, result);
        exit(1);
    }
}

static atomic_int message_count;

static VkBool32 on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
                           const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    if (message_count++ < 3) {
        fprintf(stderr, "%s\n", data->pMessage);
    }
    return VK_FALSE;
}

int take_message_count(void) { return atomic_exchange(&message_count, 0); }

PFN_vkGetInstanceProcAddr entry_point(void) { return vkGetInstanceProcAddr; }

static void create_instance(Host *host, bool validate) {
    VkValidationFeaturesEXT validation = {
        VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures = &(VkValidationFeatureEnableEXT){VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT},
    };
    VkInstanceCreateInfo instance = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &validation,
        .pApplicationInfo = &(VkApplicationInfo){VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1},
        .enabledLayerCount = 1, .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = 2, .ppEnabledExtensionNames = (const char *[]){"VK_EXT_debug_utils", "VK_EXT_validation_features"},
    };
    VkInstanceCreateInfo plain = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = instance.pApplicationInfo};
    MUST(vkCreateInstance(validate ? &instance : &plain, NULL, &host->instance));
    if (!validate) {
        return;
    }

    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = on_message,
    };
    PFN_vkCreateDebugUtilsMessengerEXT create = (void *)vkGetInstanceProcAddr(host->instance, "vkCreateDebugUtilsMessengerEXT");
    MUST(create(host->instance, &messenger, NULL, &host->messenger));
}

static void destroy_instance(Host *host) {
    if (host->messenger) {
        PFN_vkDestroyDebugUtilsMessengerEXT destroy = (void *)vkGetInstanceProcAddr(host->instance, "vkDestroyDebugUtilsMessengerEXT");
        destroy(host->instance, host->messenger, NULL);
    }
    vkDestroyInstance(host->instance, NULL);
    free(host);
}

static bool find_family(VkPhysicalDevice physical, uint32_t *family) {
    VkQueueFamilyProperties families[16];
    uint32_t count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (*family = 0; *family < count; ++*family) {
        if (!(~families[*family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT))) {
            return true;
        }
    }
    return false;
}

Host *open_host(const char *name, bool validate) {
    Host *host = calloc(1, sizeof *host);
    create_instance(host, validate);

    VkPhysicalDevice devices[16];
    uint32_t count = 16;
    MUST(vkEnumeratePhysicalDevices(host->instance, &count, devices));
    for (uint32_t i = 0; i < count && !host->physical; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (strstr(properties.deviceName, name) && find_family(devices[i], &host->family)) {
            host->physical = devices[i];
        }
    }
    if (!host->physical) {
        destroy_instance(host);
        return NULL;
    }

    VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = host->family, .queueCount = 1, .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    MUST(vkCreateDevice(host->physical, &device, NULL, &host->device));
    vkGetDeviceQueue(host->device, host->family, 0, &host->queue);

    VkCommandPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, .queueFamilyIndex = host->family,
    };
    MUST(vkCreateCommandPool(host->device, &pool, NULL, &host->pool));
    VkCommandBufferAllocateInfo commands = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = host->pool, .commandBufferCount = FRAMES_IN_FLIGHT,
    };
    MUST(vkAllocateCommandBuffers(host->device, &commands, host->commands));
    for (int slot = 0; slot < FRAMES_IN_FLIGHT; slot++) {
        VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT};
        MUST(vkCreateFence(host->device, &fence, NULL, &host->fences[slot]));
    }
    return host;
}

void close_host(Host *host) {
    MUST(vkDeviceWaitIdle(host->device));
    for (int i = 0; i < host->objects; i++) {
        destroy_target(host, &host->targets[i]);
        vkDestroyBuffer(host->device, host->buffers[i], NULL);
        vkDestroyImage(host->device, host->images[i], NULL);
        vkFreeMemory(host->device, host->memories[i], NULL);
    }
    for (int slot = 0; slot < FRAMES_IN_FLIGHT; slot++) {
        vkDestroyFence(host->device, host->fences[slot], NULL);
    }
    vkDestroyCommandPool(host->device, host->pool, NULL);
    vkDestroyDevice(host->device, NULL);
    destroy_instance(host);
}

// allocate backs the next object.
static VkDeviceMemory allocate(Host *host, VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    MUST(host->objects + 1 < MAX_OBJECTS ? VK_SUCCESS : VK_ERROR_TOO_MANY_OBJECTS);
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(host->physical, &memory);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) || (~memory.memoryTypes[info.memoryTypeIndex].propertyFlags & flags)) {
        info.memoryTypeIndex++;
    }
    MUST(vkAllocateMemory(host->device, &info, NULL, &host->memories[host->objects]));
    return host->memories[host->objects++];
}

VkBuffer make_buffer(Host *host, VkDeviceSize size, void **mapped) {
    VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
    };
    VkBuffer *buffer = &host->buffers[host->objects];
    MUST(vkCreateBuffer(host->device, &info, NULL, buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(host->device, *buffer, &needs);
    VkDeviceMemory memory = allocate(host, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    MUST(vkBindBufferMemory(host->device, *buffer, memory, 0));
    MUST(vkMapMemory(host->device, memory, 0, size, 0, mapped));
    memset(*mapped, 0, size);
    return *buffer;
}

VkImage make_image(Host *host, VkFormat format, VkImageUsageFlags usage, VkExtent3D size, uint32_t levels, uint32_t layers) {
    uint32_t scale = 1 << (levels - 1);
    VkImageCreateInfo info = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = size.depth ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D, .format = format,
        .extent = {scale * size.width, scale * size.height, size.depth ? scale * size.depth : 1},
        .mipLevels = levels, .arrayLayers = layers, .samples = VK_SAMPLE_COUNT_1_BIT, .usage = usage,
    };
    VkImage *image = &host->images[host->objects];
    MUST(vkCreateImage(host->device, &info, NULL, image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(host->device, *image, &needs);
    MUST(vkBindImageMemory(host->device, *image, allocate(host, needs, 0), 0));
    return *image;
}

void wait_frame(Host *host, int slot) { MUST(vkWaitForFences(host->device, 1, &host->fences[slot], VK_TRUE, UINT64_MAX)); }

VkCommandBuffer begin_frame(Host *host, int slot) {
    wait_frame(host, slot);
    MUST(vkBeginCommandBuffer(host->commands[slot], &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    return host->commands[slot];
}

void submit_frame(Host *host, int slot) {
    VkCommandBuffer commands = host->commands[slot];
    VkMemoryBarrier visible = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                         0, 1, &visible, 0, NULL, 0, NULL);
    MUST(vkEndCommandBuffer(commands));
    MUST(vkResetFences(host->device, 1, &host->fences[slot]));
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    MUST(vkQueueSubmit(host->queue, 1, &submit, host->fences[slot]));
}

void copy_buffer(VkCommandBuffer commands, VkBuffer dst, VkDeviceSize dst_offset, VkBuffer src, VkDeviceSize src_offset, VkDeviceSize size) {
    vkCmdCopyBuffer(commands, src, dst, 1, &(VkBufferCopy){src_offset, dst_offset, size});
}

void read_image(VkCommandBuffer commands, VkBuffer dst, VkImage src, VkExtent3D size, uint32_t level, uint32_t layer) {
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, layer, 1}, .imageExtent = size};
    vkCmdCopyImageToBuffer(commands, src, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, dst, 1, &region);
}

void clear_depth(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects, float depth) {
    VkImageMemoryBarrier ready = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, .image = image, .subresourceRange = {aspects, 0, 1, 0, 1},
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &ready);
    vkCmdClearDepthStencilImage(commands, image, ready.newLayout, &(VkClearDepthStencilValue){depth}, 1, &ready.subresourceRange);
}
