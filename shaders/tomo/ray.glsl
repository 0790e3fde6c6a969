// A Ray gives the detector coordinate of pixel (x, y) at one angle: dot(coarse.xyz + fine.xyz, vec3(x, y, 1)).
// The coarse parts are multiples of 1/64, so their sum is exact in float32, and a wide detector loses no
// accuracy to its large coordinates.
struct Ray {
    vec4 coarse;
    vec4 fine;
};
