// Makes and destroys the window, the device and the picture.

#include "window.h"

#include <stdio.h>
#include <stdlib.h>

static void fail(const char *what, const char *why) {
    fprintf(stderr, "viewer: %s: %s\n", what, why);
    exit(1);
}

void must(VkResult result, const char *call) {
    if (result < 0) {
        fprintf(stderr, "viewer: %s: VkResult %d\n", call, result);
        exit(1);
    }
}

static void on_error(int code, const char *description) { fail("GLFW", description); }

static void on_key(GLFWwindow *glfw, int key, int scancode, int action, int modifiers) {
    Window *w = glfwGetWindowUserPointer(glfw);
    if (action != GLFW_RELEASE && w->key_count < MAX_KEYS) {
        w->keys[w->key_count] = key;
        w->modifiers[w->key_count++] = modifiers;
    }
}

static void create_instance(Window *w) {
    VkInstanceCreateInfo info = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1},
    };
    info.ppEnabledExtensionNames = glfwGetRequiredInstanceExtensions(&info.enabledExtensionCount);
    MUST(vkCreateInstance(&info, NULL, &w->instance));
    MUST(glfwCreateWindowSurface(w->instance, w->glfw, NULL, &w->surface));
}

// choose_device takes the first device with a queue that draws, computes and presents, and a software one last.
static void choose_device(Window *w) {
    VkPhysicalDevice devices[16];
    uint32_t count = 16;
    MUST(vkEnumeratePhysicalDevices(w->instance, &count, devices));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        VkQueueFamilyProperties families[16];
        uint32_t family_count = 16;
        vkGetPhysicalDeviceQueueFamilyProperties(devices[i], &family_count, families);
        for (uint32_t family = 0; family < family_count; family++) {
            VkBool32 presents;
            MUST(vkGetPhysicalDeviceSurfaceSupportKHR(devices[i], family, w->surface, &presents));
            if (presents && !(~families[family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT))) {
                w->physical = devices[i];
                w->family = family;
                if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) {
                    return;
                }
            }
        }
    }
    if (!w->physical) {
        fail("Vulkan", "no device can both compute and present");
    }
}

static void create_device(Window *w) {
    VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = w->family, .queueCount = 1, .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo device = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
        .enabledExtensionCount = 1, .ppEnabledExtensionNames = (const char *[]){VK_KHR_SWAPCHAIN_EXTENSION_NAME},
    };
    MUST(vkCreateDevice(w->physical, &device, NULL, &w->device));
    vkGetDeviceQueue(w->device, w->family, 0, &w->queue);

    VkCommandPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, .queueFamilyIndex = w->family,
    };
    MUST(vkCreateCommandPool(w->device, &pool, NULL, &w->pool));
    VkCommandBufferAllocateInfo commands = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = w->pool, .commandBufferCount = FRAMES_IN_FLIGHT,
    };
    MUST(vkAllocateCommandBuffers(w->device, &commands, w->commands));
    for (int slot = 0; slot < FRAMES_IN_FLIGHT; slot++) {
        VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT};
        MUST(vkCreateFence(w->device, &fence, NULL, &w->finished[slot]));
        MUST(vkCreateSemaphore(w->device, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO}, NULL, &w->acquired[slot]));
    }
}

static void create_picture(Window *w) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(w->physical, &properties);
    if (w->picture_size.width > properties.limits.maxImageDimension2D || w->picture_size.height > properties.limits.maxImageDimension2D) {
        fail(properties.deviceName, "the slice is larger than an image can be");
    }
    VkImageCreateInfo image = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = VK_FORMAT_R8G8B8A8_UNORM,
        .extent = {w->picture_size.width, w->picture_size.height, 1}, .mipLevels = 1, .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT, .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    MUST(vkCreateImage(w->device, &image, NULL, &w->picture));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(w->device, w->picture, &needs);
    VkMemoryAllocateInfo memory = {
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = __builtin_ctz(needs.memoryTypeBits),
    };
    MUST(vkAllocateMemory(w->device, &memory, NULL, &w->picture_memory));
    MUST(vkBindImageMemory(w->device, w->picture, w->picture_memory, 0));
}

Window *open_window(uint32_t picture_width, uint32_t picture_height) {
    Window *w = calloc(1, sizeof *w);
    w->picture_size = (VkExtent2D){picture_width, picture_height};
    glfwSetErrorCallback(on_error);
    glfwInit();
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    uint32_t shrink = 1 + picture_height / 1000;
    w->glfw = glfwCreateWindow(picture_width / shrink, picture_height / shrink, "Scoria viewer", NULL, NULL);
    glfwSetWindowUserPointer(w->glfw, w);
    glfwSetKeyCallback(w->glfw, on_key);
    create_instance(w);
    choose_device(w);
    create_device(w);
    create_picture(w);
    return w;
}

void close_window(Window *w) {
    destroy_swapchain(w);
    for (int slot = 0; slot < FRAMES_IN_FLIGHT; slot++) {
        vkDestroyFence(w->device, w->finished[slot], NULL);
        vkDestroySemaphore(w->device, w->acquired[slot], NULL);
    }
    vkDestroyCommandPool(w->device, w->pool, NULL);
    vkDestroyImage(w->device, w->picture, NULL);
    vkFreeMemory(w->device, w->picture_memory, NULL);
    vkDestroyDevice(w->device, NULL);
    vkDestroySurfaceKHR(w->instance, w->surface, NULL);
    vkDestroyInstance(w->instance, NULL);
    glfwTerminate();
    free(w);
}
