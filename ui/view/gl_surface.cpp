#include <QOffscreenSurface>
#include <QOpenGLBuffer>
#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <QOpenGLShaderProgram>
#include <QOpenGLWidget>

#include <array>
#include <memory>

#include "ui/view/surface.h"

// Qt's macro works only outside namespaces.
static void link_shader_resources() {
    Q_INIT_RESOURCE(ringscope);
}

namespace ringscope::ui {
namespace {

/// One plane of the picture on the GPU: one texture, or several if it is larger than GL allows.
class PlaneTextures {
public:
    struct Tile {
        QRect area;
        GLuint texture = 0;
    };

    QSize size() const { return size_; }
    const std::vector<Tile>& tiles() const { return tiles_; }

    /// `address` is in host memory, or an offset into the bound GL_PIXEL_UNPACK_BUFFER.
    void upload(QOpenGLFunctions& gl, std::uintptr_t address) const {
        gl.glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
        gl.glPixelStorei(GL_UNPACK_ROW_LENGTH, size_.width());
        for (const Tile& tile : tiles_) {
            const auto first = static_cast<std::uintptr_t>(tile.area.y()) * size_.width() + tile.area.x();
            // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes a buffer offset as a pointer.
            const auto* pixels = reinterpret_cast<const void*>(address + 3 * first);
            gl.glBindTexture(GL_TEXTURE_2D, tile.texture);
            gl.glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, tile.area.width(), tile.area.height(), GL_RGB,
                               GL_UNSIGNED_BYTE, pixels);
        }
        gl.glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
        gl.glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
    }

    /// With no GL_PIXEL_UNPACK_BUFFER bound. An empty size frees the textures.
    void resize(QOpenGLFunctions& gl, Size size) {
        if (size_ == QSize(size.width, size.height)) return;
        for (const Tile& tile : tiles_) gl.glDeleteTextures(1, &tile.texture);
        tiles_.clear();
        size_ = {size.width, size.height};
        GLint most = 0;
        gl.glGetIntegerv(GL_MAX_TEXTURE_SIZE, &most);
        for (int y = 0; y < size.height; y += most) {
            for (int x = 0; x < size.width; x += most) {
                add_tile(gl, QRect(x, y, most, most) & QRect({}, size_));
            }
        }
    }

private:
    void add_tile(QOpenGLFunctions& gl, const QRect& area) {
        Tile& tile = tiles_.emplace_back(Tile{area});
        gl.glGenTextures(1, &tile.texture);
        gl.glBindTexture(GL_TEXTURE_2D, tile.texture);
        gl.glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
        gl.glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
        gl.glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, area.width(), area.height(), 0, GL_RGB, GL_UNSIGNED_BYTE,
                        nullptr);
    }

    QSize size_{0, 0};
    std::vector<Tile> tiles_;
};

class GlSurface : public QOpenGLWidget, private QOpenGLFunctions {
public:
    GlSurface(PictureSupply& supply, QWidget* parent) : QOpenGLWidget(parent), supply_(supply) {
        connect(this, &QOpenGLWidget::frameSwapped, this, [this] { supply_.swapped(); });
    }
    ~GlSurface() override { release(); }

protected:
    void initializeGL() override {
        initializeOpenGLFunctions();
        context_ending_ =
            connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, [this] { release(); });
        program_ = std::make_unique<QOpenGLShaderProgram>();
        program_->addShaderFromSourceFile(QOpenGLShader::Vertex, ":/shaders/picture.vert");
        program_->addShaderFromSourceFile(QOpenGLShader::Fragment, ":/shaders/picture.frag");
        program_->bindAttributeLocation("corner", 0);
        program_->link();
        constexpr std::array<GLfloat, 8> corners{0, 0, 1, 0, 0, 1, 1, 1};
        corners_.create();
        corners_.bind();
        corners_.allocate(corners.data(), sizeof corners);
    }

    void paintGL() override {
        const std::optional<Picture> picture = supply_.take_picture();
        if (picture) upload(*picture);

        glClearColor(surround_colour.redF(), surround_colour.greenF(), surround_colour.blueF(), 1);
        glClear(GL_COLOR_BUFFER_BIT);
        program_->bind();
        corners_.bind();
        program_->enableAttributeArray(0);
        program_->setAttributeBuffer(0, GL_FLOAT, 0, 2);
        glEnable(GL_SCISSOR_TEST);
        for (const Placement& placement : supply_.placements()) draw(placement);
        glDisable(GL_SCISSOR_TEST);

        // Once the lease is dropped, a kernel may write the buffer again.
        if (picture && picture->gl_buffer) glFinish();
    }

private:
    void upload(const Picture& picture) {
        result_.resize(*this, picture.result.size);
        raw_.resize(*this, picture.raw ? picture.raw->size : Size{});
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, picture.gl_buffer.value_or(0));
        const auto base =
            picture.gl_buffer ? 0 : reinterpret_cast<std::uintptr_t>(picture.lease.bytes().data());
        result_.upload(*this, base + picture.result.offset_bytes);
        if (picture.raw) raw_.upload(*this, base + picture.raw->offset_bytes);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    }

    void draw(const Placement& placement) {
        const PlaneTextures& plane = placement.raw ? raw_ : result_;
        if (plane.tiles().empty()) return;
        const double ratio = devicePixelRatioF();
        const QSizeF view = size() * ratio;  // Whole pixels, like the framebuffer.
        const QRect clip = QTransform::fromScale(ratio, ratio).mapRect(placement.clip).toRect();
        glScissor(clip.x(), qRound(view.height()) - clip.y() - clip.height(), clip.width(), clip.height());

        const double zoom = placement.target.width() * ratio / plane.size().width();
        const bool shrunk = zoom < 0.999;
        for (const PlaneTextures::Tile& tile : plane.tiles()) {
            const QPointF corner = placement.target.topLeft() * ratio + QPointF(tile.area.topLeft()) * zoom;
            const QVector2D extent(QPointF(tile.area.width() * zoom, tile.area.height() * zoom));
            const QVector2D start = -QVector2D(corner) / extent;
            const QVector2D span = QVector2D(QPointF(view.width(), view.height())) / extent;
            program_->setUniformValue("area", start.x(), start.y(), span.x(), span.y());
            program_->setUniformValue("spread", shrunk ? QVector2D(0.25F, 0.25F) / extent : QVector2D());
            glBindTexture(GL_TEXTURE_2D, tile.texture);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, shrunk ? GL_LINEAR : GL_NEAREST);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, shrunk ? GL_LINEAR : GL_NEAREST);
            glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
        }
    }

    void release() {
        if (!program_) return;
        disconnect(context_ending_);
        makeCurrent();
        result_.resize(*this, {});
        raw_.resize(*this, {});
        corners_.destroy();
        program_.reset();
        doneCurrent();
    }

    PictureSupply& supply_;
    QMetaObject::Connection context_ending_;
    std::unique_ptr<QOpenGLShaderProgram> program_;
    QOpenGLBuffer corners_;
    PlaneTextures result_;
    PlaneTextures raw_;
};

/// The renderer's name, if there is a context that is good enough.
std::optional<QString> usable_gl_renderer() {
    QOpenGLContext context;
    if (!context.create()) return std::nullopt;
    // The first versions with pixel buffers and a row length for uploads.
    if (context.format().version() < (context.isOpenGLES() ? qMakePair(3, 0) : qMakePair(2, 1)))
        return std::nullopt;
    QOffscreenSurface surface;
    surface.setFormat(context.format());
    surface.create();
    if (!context.makeCurrent(&surface)) return std::nullopt;
    QString renderer(reinterpret_cast<const char*>(context.functions()->glGetString(GL_RENDERER)));
    context.doneCurrent();
    return renderer;
}

}  // namespace

bool opengl_works() {
    return usable_gl_renderer().has_value();
}

bool opengl_is_preferred() {
    const QByteArray asked = qgetenv("RINGSCOPE_VIEW");
    const auto renderer = asked == "painter" ? std::nullopt : usable_gl_renderer();
    return renderer && (asked == "gl" || !(renderer->contains("llvmpipe") || renderer->contains("softpipe")));
}

QWidget* make_gl_surface(PictureSupply& supply, QWidget* parent) {
    link_shader_resources();
    return new GlSurface(supply, parent);
}

}  // namespace ringscope::ui
