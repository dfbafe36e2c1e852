// The corners of the whole view. Written in the subset that desktop GL and GL ES share.
attribute vec2 corner;
uniform vec4 area;  // The view's top left corner and its extent, in texture coordinates.
varying vec2 position;

void main() {
    position = area.xy + corner * area.zw;
    gl_Position = vec4(2.0 * corner.x - 1.0, 1.0 - 2.0 * corner.y, 0.0, 1.0);
}
