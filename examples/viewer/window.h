// A GLFW window with a Vulkan swapchain, which shows one image, scaled to fit. It knows nothing of Scoria.

#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>

enum { FRAMES_IN_FLIGHT = 2, MAX_SWAPCHAIN_IMAGES = 16, MAX_KEYS = 64 };

typedef struct {
    GLFWwindow *glfw;
    VkInstance instance;
    VkSurfaceKHR surface;
    VkPhysicalDevice physical;
    uint32_t family;
    VkDevice device;
    VkQueue queue;

    VkImage picture; // R8G8B8A8_UNORM
    VkDeviceMemory picture_memory;
    VkExtent2D picture_size;

    VkSwapchainKHR swapchain;
    VkExtent2D size;
    int stale; // the swapchain must be made again
    uint32_t image_count, image;
    VkImage images[MAX_SWAPCHAIN_IMAGES];
    VkSemaphore drawn[MAX_SWAPCHAIN_IMAGES];

    int slot;
    VkCommandPool pool;
    VkCommandBuffer commands[FRAMES_IN_FLIGHT];
    VkFence finished[FRAMES_IN_FLIGHT];
    VkSemaphore acquired[FRAMES_IN_FLIGHT];

    int key_count; // presses and repeats since it was last cleared
    int keys[MAX_KEYS], modifiers[MAX_KEYS];
} Window;

// Any failure ends the process with a message.
Window *open_window(uint32_t picture_width, uint32_t picture_height);
void close_window(Window *w);

// begin_frame waits for the last frame in w->slot and starts the next, or returns NULL if there is nothing to draw on.
VkCommandBuffer begin_frame(Window *w);
// end_frame shows the picture, which must be in VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL by then.
void end_frame(Window *w);

void must(VkResult result, const char *call);
#define MUST(call) must(call, #call)

void destroy_swapchain(Window *w);
