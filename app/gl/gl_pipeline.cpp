#include "app/gl/gl_pipeline.h"

#include <QOffscreenSurface>
#include <QThread>

#include <mutex>

#include "app/gl/gl_probe.h"
#include "app/gl/qt_gl_share.h"
#include "gpu/open_pipeline.h"

namespace ringscope {
namespace {

/// A surface belongs to the GUI thread, and can be current on only one other at a time.
struct SharedSurface {
    std::shared_ptr<QOffscreenSurface> surface{new QOffscreenSurface, [](QOffscreenSurface* dropped) {
                                                   if (dropped->thread() == QThread::currentThread()) {
                                                       delete dropped;
                                                   } else {
                                                       dropped->deleteLater();
                                                   }
                                               }};
    std::mutex mutex;
    std::weak_ptr<QtGlShare> user;

    std::shared_ptr<QtGlShare> open_if_free() {
        const std::scoped_lock lock(mutex);
        if (!user.expired()) return nullptr;
        std::shared_ptr<QtGlShare> share = QtGlShare::open(surface, why_not_shareable);
        user = share;
        return share;
    }
};

}  // namespace

PipelineFactory gl_pipeline_factory() {
    const auto shared = std::make_shared<SharedSurface>();
    shared->surface->create();
    return [shared] { return gpu::open_pipeline(shared->open_if_free()); };
}

}  // namespace ringscope
