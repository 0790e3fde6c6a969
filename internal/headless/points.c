//go:build cgo

// The one thing that the host draws: coloured points, which add to a black image.

#include "host.h"

static VkPipelineShaderStageCreateInfo make_stage(Host *host, VkShaderStageFlagBits stage, const void *code, size_t bytes) {
    VkPipelineShaderStageCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage, .pName = "main"};
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = code};
    MUST(vkCreateShaderModule(host->device, &module, NULL, &info.module));
    return info;
}

static void make_pass(Host *host, Target *target, VkImage image, VkFormat format) {
    VkImageViewCreateInfo view = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    MUST(vkCreateImageView(host->device, &view, NULL, &target->view));

    VkAttachmentDescription attachment = {
        .format = format, .samples = VK_SAMPLE_COUNT_1_BIT, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE, .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .finalLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
    };
    VkSubpassDescription subpass = {
        .colorAttachmentCount = 1, .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
    };
    // This orders the attachment after the frame before. It does nothing for the vertices or the draw's arguments.
    VkSubpassDependency after_last_frame = {
        VK_SUBPASS_EXTERNAL, 0, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT, VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
    };
    VkRenderPassCreateInfo pass = {
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = 1, .pAttachments = &attachment,
        .subpassCount = 1, .pSubpasses = &subpass, .dependencyCount = 1, .pDependencies = &after_last_frame,
    };
    MUST(vkCreateRenderPass(host->device, &pass, NULL, &target->pass));

    VkFramebufferCreateInfo framebuffer = {
        VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, .renderPass = target->pass, .attachmentCount = 1, .pAttachments = &target->view,
        .width = target->size.width, .height = target->size.height, .layers = 1,
    };
    MUST(vkCreateFramebuffer(host->device, &framebuffer, NULL, &target->framebuffer));
}

static void make_pipeline(Host *host, Target *target, VkPipelineShaderStageCreateInfo stages[2]) {
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    MUST(vkCreatePipelineLayout(host->device, &layout, NULL, &target->layout));

    VkVertexInputAttributeDescription attributes[] = {{0, 0, VK_FORMAT_R32G32_SFLOAT, 0}, {1, 0, VK_FORMAT_R32G32B32_SFLOAT, 16}};
    VkPipelineColorBlendAttachmentState add = {
        .blendEnable = VK_TRUE, .srcColorBlendFactor = VK_BLEND_FACTOR_ONE, .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
        .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE, .colorWriteMask = 0xf,
    };
    VkGraphicsPipelineCreateInfo pipeline = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = 2, .pStages = stages,
        .layout = target->layout, .renderPass = target->pass,
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
            .vertexBindingDescriptionCount = 1, .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){.stride = 32},
            .vertexAttributeDescriptionCount = 2, .pVertexAttributeDescriptions = attributes,
        },
        .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
        },
        .pViewportState = &(VkPipelineViewportStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            .viewportCount = 1, .pViewports = &(VkViewport){0, 0, target->size.width, target->size.height, 0, 1},
            .scissorCount = 1, .pScissors = &(VkRect2D){.extent = target->size},
        },
        .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1,
        },
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
        },
        .pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, .pAttachments = &add,
        },
    };
    MUST(vkCreateGraphicsPipelines(host->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &target->pipeline));
}

Target *make_target(Host *host, VkFormat format, VkExtent2D size, const void *vertex_code, size_t vertex_bytes,
                    const void *fragment_code, size_t fragment_bytes) {
    Target *target = &host->targets[host->objects - 1];
    target->size = size;
    make_pass(host, target, host->images[host->objects - 1], format);
    VkPipelineShaderStageCreateInfo stages[] = {
        make_stage(host, VK_SHADER_STAGE_VERTEX_BIT, vertex_code, vertex_bytes),
        make_stage(host, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_code, fragment_bytes),
    };
    make_pipeline(host, target, stages);
    vkDestroyShaderModule(host->device, stages[0].module, NULL);
    vkDestroyShaderModule(host->device, stages[1].module, NULL);
    return target;
}

void destroy_target(Host *host, Target *target) {
    vkDestroyPipeline(host->device, target->pipeline, NULL);
    vkDestroyPipelineLayout(host->device, target->layout, NULL);
    vkDestroyFramebuffer(host->device, target->framebuffer, NULL);
    vkDestroyRenderPass(host->device, target->pass, NULL);
    vkDestroyImageView(host->device, target->view, NULL);
}

void draw_points(VkCommandBuffer commands, Target *target, VkBuffer vertices, VkDeviceSize vertex_offset,
                 VkBuffer arguments, VkDeviceSize argument_offset) {
    VkRenderPassBeginInfo begin = {
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = target->pass, .framebuffer = target->framebuffer,
        .renderArea = {.extent = target->size}, .clearValueCount = 1, .pClearValues = &(VkClearValue){{{0, 0, 0, 1}}},
    };
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, target->pipeline);
    vkCmdBindVertexBuffers(commands, 0, 1, &vertices, &vertex_offset);
    vkCmdDrawIndirect(commands, arguments, argument_offset, 1, 0);
    vkCmdEndRenderPass(commands);
}
