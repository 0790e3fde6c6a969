// A Vulkan application in C, with no optional features, that the engine is embedded in.

#include <stdbool.h>
#include <vulkan/vulkan.h>

enum { FRAMES_IN_FLIGHT = 3, MAX_OBJECTS = 32 };

// What draws points into one image.
typedef struct {
    VkExtent2D size;
    VkImageView view;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Target;

typedef struct {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands[FRAMES_IN_FLIGHT];
    VkFence fences[FRAMES_IN_FLIGHT];

    int objects;
    VkDeviceMemory memories[MAX_OBJECTS];
    VkBuffer buffers[MAX_OBJECTS];
    VkImage images[MAX_OBJECTS];
    Target targets[MAX_OBJECTS];
} Host;

// A failed Vulkan call ends the process.
#define MUST(call) must(call, #call)
void must(VkResult result, const char *call);

// open_host returns NULL if no device that can draw has a name that contains name.
Host *open_host(const char *name, bool validate);
void close_host(Host *host);
PFN_vkGetInstanceProcAddr entry_point(void);
int take_message_count(void);

VkBuffer make_buffer(Host *host, VkDeviceSize size, void **mapped);
// size is that of the last level, and its depth is 0 for a 2-D image.
VkImage make_image(Host *host, VkFormat format, VkImageUsageFlags usage, VkExtent3D size, uint32_t levels, uint32_t layers);

// make_target is for the image that was made last.
Target *make_target(Host *host, VkFormat format, VkExtent2D size, const void *vertex_code, size_t vertex_bytes,
                    const void *fragment_code, size_t fragment_bytes);
void destroy_target(Host *host, Target *target);

// begin_frame first waits for the slot's last frame.
VkCommandBuffer begin_frame(Host *host, int slot);
void submit_frame(Host *host, int slot);
void wait_frame(Host *host, int slot);

// These record no barriers: those around an encoded program must do.
void copy_buffer(VkCommandBuffer commands, VkBuffer dst, VkDeviceSize dst_offset, VkBuffer src, VkDeviceSize src_offset, VkDeviceSize size);
void read_image(VkCommandBuffer commands, VkBuffer dst, VkImage src, VkExtent3D size, uint32_t level, uint32_t layer);
void draw_points(VkCommandBuffer commands, Target *target, VkBuffer vertices, VkDeviceSize vertex_offset,
                 VkBuffer arguments, VkDeviceSize argument_offset);

// clear_depth leaves the image in TRANSFER_DST_OPTIMAL.
void clear_depth(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects, float depth);
