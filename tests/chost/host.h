// A Vulkan application in C, with no optional features, that the engine is embedded in.

#include <vulkan/vulkan.h>

enum { FRAMES_IN_FLIGHT = 3, MAX_OBJECTS = 16 };

typedef struct {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands[FRAMES_IN_FLIGHT];
    VkFence fences[FRAMES_IN_FLIGHT];

    int objects;
    VkDeviceMemory memories[MAX_OBJECTS];
    VkBuffer buffers[MAX_OBJECTS];
    VkImage images[MAX_OBJECTS];
} Host;

// A failed Vulkan call ends the process. open_host returns NULL if no device's name contains name.
Host *open_host(const char *name);
void close_host(Host *host);
PFN_vkGetInstanceProcAddr entry_point(void);
int take_message_count(void);

VkBuffer make_buffer(Host *host, VkDeviceSize size, void **mapped);
VkImage make_image(Host *host, VkFormat format, uint32_t width, uint32_t height);

// begin_frame first waits for the slot's last frame.
VkCommandBuffer begin_frame(Host *host, int slot);
void submit_frame(Host *host, int slot);
void wait_frame(Host *host, int slot);

// These record no barriers: those around an encoded program must do.
void copy_buffer(VkCommandBuffer commands, VkBuffer dst, VkDeviceSize dst_offset, VkBuffer src, VkDeviceSize src_offset, VkDeviceSize size);
void read_image(VkCommandBuffer commands, VkBuffer dst, VkImage src, uint32_t width, uint32_t height);
void bind_vertices(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset);
