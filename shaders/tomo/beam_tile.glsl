// The order of the pixels in the sums of beam_lanes.glsl: square tiles, each of patches that are 4 wide and 2 high.

const int TILE = 8;

ivec2 placeInTile(int pixel) {
    return ivec2((pixel & 3) + (pixel >> 1 & 4), (pixel >> 2 & 1) + (pixel >> 3 & 6));
}
