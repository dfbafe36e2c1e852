#ifdef GL_ES
precision highp float;
#endif
uniform sampler2D picture;
// A quarter of a screen pixel in texture coordinates when the picture is shrunk, else zero. Four samples
// then keep noise from sparkling, without the cost of building mipmaps for every frame.
uniform vec2 spread;
varying vec2 position;

void main() {
    if (position.x < 0.0 || position.y < 0.0 || position.x > 1.0 || position.y > 1.0) discard;
    vec2 across = vec2(spread.x, -spread.y);
    vec3 sum = texture2D(picture, position + spread).rgb + texture2D(picture, position - spread).rgb +
               texture2D(picture, position + across).rgb + texture2D(picture, position - across).rgb;
    gl_FragColor = vec4(0.25 * sum, 1.0);
}
