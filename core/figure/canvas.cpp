#include "core/figure/canvas.h"

#include <cairo-pdf.h>
#include <fmt/format.h>
#include <pango/pangocairo.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csetjmp>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "core/base/error.h"

namespace ringscope {

template <auto Release>
struct CanvasRelease {
    void operator()(auto* object) const { Release(object); }
};

namespace {

constexpr double canvas_pixels_per_point = Canvas::png_dpi / 72.0;

using CairoSurface = std::unique_ptr<cairo_surface_t, CanvasRelease<cairo_surface_destroy>>;

void check_cairo(cairo_status_t status) {
    if (status != CAIRO_STATUS_SUCCESS)
        throw Error(fmt::format("Cannot draw the picture: {}.", cairo_status_to_string(status)));
}

/// Cairo keeps a pixel as B, G, R and an unused byte. The surface borrows the memory.
CairoSurface cairo_surface_over(cv::Mat& bgra) {
    return CairoSurface(cairo_image_surface_create_for_data(bgra.data, CAIRO_FORMAT_RGB24, bgra.cols,
                                                            bgra.rows, static_cast<int>(bgra.step)));
}

void use_cairo_colour(cairo_t* cairo, Rgb colour, double opacity = 1) {
    cairo_set_source_rgba(cairo, colour.r / 255.0, colour.g / 255.0, colour.b / 255.0, opacity);
}

/// Cairo's coordinates are fixed-point, and wrap round a few million pixels from the page.
double within_cairo_reach(double coordinate) {
    return std::clamp(coordinate, -1e5, 1e5);
}

/// With its resolution, which cairo's own writer leaves out, so that it is placed at the PDF's size.
bool encode_png_with_dpi(const cv::Mat& rgb, std::string& bytes) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): libpng has no other way to report a failure.
    if (info == nullptr || setjmp(png_jmpbuf(png)) != 0) {
        png_destroy_write_struct(&png, &info);
        return false;
    }
    const auto append = [](png_structp writer, png_bytep data, std::size_t length) {
        static_cast<std::string*>(png_get_io_ptr(writer))
            ->append(reinterpret_cast<const char*>(data), length);
    };
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
    png_set_IHDR(png, info, rgb.cols, rgb.rows, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    const auto per_metre = static_cast<png_uint_32>(std::lround(Canvas::png_dpi / 0.0254));
    png_set_pHYs(png, info, per_metre, per_metre, PNG_RESOLUTION_METER);
    png_write_info(png, info);
    for (int row = 0; row < rgb.rows; ++row) png_write_row(png, rgb.ptr(row));
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    return true;
}

}  // namespace

struct Canvas::Parts {
    /// `scale` is the surface's units to one of the drawing's, and `top` the y of its upper edge.
    static void draw_on(cairo_surface_t* surface, double scale, double top, const Drawing& draw) {
        Parts parts;
        parts.cairo.reset(cairo_create(surface));
        cairo_t* context = parts.cairo.get();
        cairo_scale(context, scale, scale);
        cairo_translate(context, 0, -top);
        cairo_set_line_join(context, CAIRO_LINE_JOIN_ROUND);
        cairo_set_line_cap(context, CAIRO_LINE_CAP_ROUND);
        parts.layout.reset(pango_cairo_create_layout(context));
        // Without hinting, a text has the same width on every surface.
        const std::unique_ptr<cairo_font_options_t, CanvasRelease<cairo_font_options_destroy>> options(
            cairo_font_options_create());
        cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
        cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
        cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
        PangoContext* fonts = pango_layout_get_context(parts.layout.get());
        pango_cairo_context_set_font_options(fonts, options.get());
        pango_context_set_round_glyph_positions(fonts, FALSE);
        pango_layout_set_auto_dir(parts.layout.get(), FALSE);
        pango_layout_set_single_paragraph_mode(parts.layout.get(), TRUE);
        pango_layout_set_ellipsize(parts.layout.get(), PANGO_ELLIPSIZE_MIDDLE);

        Canvas canvas(parts);
        draw(canvas);
        check_cairo(cairo_status(context));
        cairo_surface_flush(surface);
    }

    /// Returns its width.
    double set_text(std::string_view words, const TextStyle& style) const {
        const std::unique_ptr<PangoFontDescription, CanvasRelease<pango_font_description_free>> font(
            pango_font_description_from_string("Arial, Helvetica, sans-serif"));
        pango_font_description_set_absolute_size(font.get(), style.size * PANGO_SCALE);
        pango_font_description_set_weight(font.get(), style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
        pango_layout_set_font_description(layout.get(), font.get());
        pango_layout_set_width(layout.get(),
                               style.most_width ? pango_units_from_double(*style.most_width) : -1);
        std::string line(words);
        std::ranges::replace_if(
            line, [](char letter) { return g_ascii_iscntrl(letter); }, ' ');
        const std::unique_ptr<char, CanvasRelease<g_free>> valid(g_utf8_make_valid(line.c_str(), -1));
        pango_layout_set_text(layout.get(), valid.get(), -1);
        int width = 0;
        pango_layout_get_size(layout.get(), &width, nullptr);
        return pango_units_to_double(width);
    }

    std::unique_ptr<cairo_t, CanvasRelease<cairo_destroy>> cairo;
    std::unique_ptr<PangoLayout, CanvasRelease<g_object_unref>> layout;
};

std::string Canvas::pdf(double width, double height, const Drawing& draw) {
    std::string bytes;
    const auto append = [](void* into, const unsigned char* data, unsigned length) {
        static_cast<std::string*>(into)->append(reinterpret_cast<const char*>(data), length);
        return CAIRO_STATUS_SUCCESS;
    };
    const CairoSurface surface(cairo_pdf_surface_create_for_stream(append, &bytes, width, height));
    cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_CREATOR, "Ringscope " RINGSCOPE_VERSION);
    Parts::draw_on(surface.get(), 1, 0, draw);
    cairo_surface_finish(surface.get());
    check_cairo(cairo_surface_status(surface.get()));
    return bytes;
}

std::string Canvas::png(double width, double height, const Drawing& draw) {
    const auto pixels = [](double points) {
        return static_cast<int>(std::lround(points * canvas_pixels_per_point));
    };
    cv::Mat page(pixels(height), pixels(width), CV_8UC4, cv::Scalar::all(255));
    Parts::draw_on(cairo_surface_over(page).get(), canvas_pixels_per_point, 0, draw);
    cv::cvtColor(page, page, cv::COLOR_BGRA2RGB);
    std::string bytes;
    if (!encode_png_with_dpi(page, bytes)) throw Error("Cannot make a PNG of the picture. Save it as a PDF.");
    return bytes;
}

void Canvas::onto(Image& rgb, int first_row, int rows, const Drawing& draw) {
    const Size size = rgb.format.size;
    cv::Mat band =
        cv::Mat(size.height, size.width, CV_8UC3, rgb.bytes.data()).rowRange(first_row, first_row + rows);
    cv::Mat bgra;
    cv::cvtColor(band, bgra, cv::COLOR_RGB2BGRA);
    Parts::draw_on(cairo_surface_over(bgra).get(), 1, first_row, draw);
    cv::cvtColor(bgra, band, cv::COLOR_BGRA2RGB);
}

void Canvas::line(std::span<const Vertex> points, const Pen& pen) {
    cairo_t* cairo = parts_.cairo.get();
    bool after_gap = true;
    for (const Vertex& point : points) {
        const bool begins = std::exchange(after_gap, std::isnan(point.y));
        if (after_gap) continue;
        const Vertex at{within_cairo_reach(point.x), within_cairo_reach(point.y)};
        if (begins) cairo_move_to(cairo, at.x, at.y);
        cairo_line_to(cairo, at.x, at.y);  // Also at a beginning, so that a lone point shows as a dot.
    }
    const std::array dashes{3 * pen.width, 4 * pen.width};
    cairo_set_dash(cairo, dashes.data(), pen.dashed ? 2 : 0, 0);
    cairo_set_line_width(cairo, pen.width);
    use_cairo_colour(cairo, pen.colour);
    cairo_stroke(cairo);
}

void Canvas::line(const Vertex& from, const Vertex& to, const Pen& pen) {
    line(std::array{from, to}, pen);
}

void Canvas::fill(const Box& box, Rgb colour, double opacity) {
    cairo_t* cairo = parts_.cairo.get();
    cairo_rectangle(cairo, box.min.x, box.min.y, box.width(), box.height());
    use_cairo_colour(cairo, colour, opacity);
    cairo_fill(cairo);
}

void Canvas::dot(const Vertex& centre, double radius, Rgb colour) {
    line(std::span(&centre, 1), {colour, 2 * radius});
}

void Canvas::image(const ImageView& rgb, const Box& box) {
    const Size size = rgb.format.size;
    // Cairo reads a PDF's images only when the page is finished, so the surface must own its pixels.
    const CairoSurface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24, size.width, size.height));
    check_cairo(cairo_surface_status(surface.get()));
    cairo_surface_flush(surface.get());
    cv::Mat bgra(size.height, size.width, CV_8UC4, cairo_image_surface_get_data(surface.get()),
                 static_cast<std::size_t>(cairo_image_surface_get_stride(surface.get())));
    cv::cvtColor(cv::Mat(size.height, size.width, CV_8UC3, const_cast<std::byte*>(rgb.bytes.data())), bgra,
                 cv::COLOR_RGB2BGRA);
    cairo_surface_mark_dirty(surface.get());

    cairo_t* cairo = parts_.cairo.get();
    const Vertex scale{box.width() / size.width, box.height() / size.height};
    inside(box, [&] {
        cairo_translate(cairo, box.min.x, box.min.y);
        cairo_scale(cairo, scale.x, scale.y);
        cairo_set_source_surface(cairo, surface.get(), 0, 0);
        const bool shrinks = std::max(scale.x, scale.y) * canvas_pixels_per_point < 1;
        cairo_pattern_set_filter(cairo_get_source(cairo), shrinks ? CAIRO_FILTER_GOOD : CAIRO_FILTER_NEAREST);
        cairo_paint(cairo);
    });
}

void Canvas::text(std::string_view words, const Vertex& at, const TextStyle& style) {
    constexpr double half_a_digit = 0.36;
    cairo_t* cairo = parts_.cairo.get();
    const double width = parts_.set_text(words, style);
    const Vertex corner{
        -style.anchor * width,
        half_a_digit * style.size - pango_units_to_double(pango_layout_get_baseline(parts_.layout.get()))};
    cairo_save(cairo);
    cairo_translate(cairo, at.x, at.y);
    if (style.upright) cairo_rotate(cairo, -std::numbers::pi / 2);
    if (style.outlined) {
        cairo_move_to(cairo, corner.x, corner.y);
        pango_cairo_layout_path(cairo, parts_.layout.get());
        cairo_set_dash(cairo, nullptr, 0, 0);
        cairo_set_line_width(cairo, style.size / 4.5);
        use_cairo_colour(cairo, {});
        cairo_stroke(cairo);
    }
    cairo_move_to(cairo, corner.x, corner.y);
    use_cairo_colour(cairo, style.colour);
    pango_cairo_show_layout(cairo, parts_.layout.get());
    cairo_new_path(cairo);
    cairo_restore(cairo);
}

double Canvas::width_of(std::string_view words, const TextStyle& style) {
    return parts_.set_text(words, style);
}

void Canvas::inside(const Box& box, const std::function<void()>& draw) {
    cairo_t* cairo = parts_.cairo.get();
    cairo_save(cairo);
    cairo_rectangle(cairo, box.min.x, box.min.y, box.width(), box.height());
    cairo_clip(cairo);
    draw();
    cairo_restore(cairo);
}

}  // namespace ringscope
