// Keeps the swapchain the size of the window, and presents frames.

#include "window.h"

#include <stddef.h>

void destroy_swapchain(Window *w) {
    MUST(vkDeviceWaitIdle(w->device));
    for (uint32_t i = 0; i < w->image_count; i++) {
        vkDestroySemaphore(w->device, w->drawn[i], NULL);
    }
    vkDestroySwapchainKHR(w->device, w->swapchain, NULL);
}

// choose_format avoids sRGB where it can, since a blit would then brighten the grey levels.
static VkSurfaceFormatKHR choose_format(Window *w) {
    VkSurfaceFormatKHR formats[64];
    uint32_t count = 64;
    MUST(vkGetPhysicalDeviceSurfaceFormatsKHR(w->physical, w->surface, &count, formats));
    for (uint32_t i = 0; i < count; i++) {
        if (formats[i].format == VK_FORMAT_B8G8R8A8_UNORM || formats[i].format == VK_FORMAT_R8G8B8A8_UNORM) {
            return formats[i];
        }
    }
    return formats[0];
}

static void create_swapchain(Window *w, VkExtent2D wanted) {
    destroy_swapchain(w);
    VkSurfaceCapabilitiesKHR surface;
    MUST(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(w->physical, w->surface, &surface));
    w->size = surface.currentExtent.width == UINT32_MAX ? wanted : surface.currentExtent;
    VkSurfaceFormatKHR format = choose_format(w);
    VkSwapchainCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR, .surface = w->surface, .minImageCount = surface.minImageCount,
        .imageFormat = format.format, .imageColorSpace = format.colorSpace, .imageExtent = w->size, .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT, .preTransform = surface.currentTransform,
        .compositeAlpha = surface.supportedCompositeAlpha & -surface.supportedCompositeAlpha,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR, .clipped = VK_TRUE,
    };
    MUST(vkCreateSwapchainKHR(w->device, &info, NULL, &w->swapchain));
    MUST(vkGetSwapchainImagesKHR(w->device, w->swapchain, &w->image_count, NULL));
    MUST(w->image_count > MAX_SWAPCHAIN_IMAGES ? VK_ERROR_TOO_MANY_OBJECTS : VK_SUCCESS);
    MUST(vkGetSwapchainImagesKHR(w->device, w->swapchain, &w->image_count, w->images));
    for (uint32_t i = 0; i < w->image_count; i++) {
        MUST(vkCreateSemaphore(w->device, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO}, NULL, &w->drawn[i]));
    }
    w->stale = 0;
}

// usable notes a swapchain that no longer fits its window.
static int usable(Window *w, VkResult result) {
    w->stale |= result != VK_SUCCESS;
    if (result != VK_ERROR_OUT_OF_DATE_KHR) {
        must(result, "presenting");
    }
    return result >= 0;
}

VkCommandBuffer begin_frame(Window *w) {
    int width, height;
    glfwGetFramebufferSize(w->glfw, &width, &height);
    if (width == 0 || height == 0) { // minimized
        glfwWaitEvents();
        return NULL;
    }
    if (w->stale || width != w->size.width || height != w->size.height) {
        create_swapchain(w, (VkExtent2D){width, height});
    }
    MUST(vkWaitForFences(w->device, 1, &w->finished[w->slot], VK_TRUE, UINT64_MAX));
    if (!usable(w, vkAcquireNextImageKHR(w->device, w->swapchain, UINT64_MAX, w->acquired[w->slot], VK_NULL_HANDLE, &w->image))) {
        return NULL;
    }
    MUST(vkBeginCommandBuffer(w->commands[w->slot], &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    return w->commands[w->slot];
}

static const VkImageSubresourceRange WHOLE = {VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1};

static void transition(Window *w, VkImageLayout from, VkImageLayout to) {
    VkImageMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
        from, to, VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, w->images[w->image], WHOLE,
    };
    vkCmdPipelineBarrier(w->commands[w->slot], VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static void draw_picture(Window *w) {
    const VkImageLayout writable = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    transition(w, VK_IMAGE_LAYOUT_UNDEFINED, writable);
    vkCmdClearColorImage(w->commands[w->slot], w->images[w->image], writable, &(VkClearColorValue){.float32 = {0, 0, 0, 1}}, 1, &WHOLE);
    transition(w, writable, writable);

    double across = (double)w->size.width / w->picture_size.width, down = (double)w->size.height / w->picture_size.height;
    double scale = across < down ? across : down;
    int32_t left = (w->size.width - scale * w->picture_size.width) / 2, top = (w->size.height - scale * w->picture_size.height) / 2;
    VkImageSubresourceLayers layer = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1};
    VkImageBlit blit = {
        layer, {{0, 0, 0}, {w->picture_size.width, w->picture_size.height, 1}},
        layer, {{left, top, 0}, {w->size.width - left, w->size.height - top, 1}},
    };
    vkCmdBlitImage(w->commands[w->slot], w->picture, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, w->images[w->image], writable, 1, &blit, VK_FILTER_LINEAR);
    transition(w, writable, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

void end_frame(Window *w) {
    draw_picture(w);
    MUST(vkEndCommandBuffer(w->commands[w->slot]));
    MUST(vkResetFences(w->device, 1, &w->finished[w->slot]));
    VkSubmitInfo submit = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 1, &w->acquired[w->slot], &(VkPipelineStageFlags){VK_PIPELINE_STAGE_TRANSFER_BIT},
        1, &w->commands[w->slot], 1, &w->drawn[w->image],
    };
    MUST(vkQueueSubmit(w->queue, 1, &submit, w->finished[w->slot]));
    VkPresentInfoKHR present = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, NULL, 1, &w->drawn[w->image], 1, &w->swapchain, &w->image};
    usable(w, vkQueuePresentKHR(w->queue, &present));
    w->slot = (w->slot + 1) % FRAMES_IN_FLIGHT;
}
