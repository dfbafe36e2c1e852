#include "app/gl/gl_probe.h"

#include <QGuiApplication>
#include <QOffscreenSurface>
#include <QProcess>
#include <QRegularExpression>

#include <fmt/format.h>

#include <clocale>

#include "app/gl/qt_gl_share.h"
#include "core/base/error.h"
#include "gpu/device/cache_file.h"
#include "gpu/gl_check.h"

namespace ringscope {
namespace {

constexpr const char* verdict_mark = "verdict: ";
constexpr const char* probe_passed = "passed";

}  // namespace

int run_gl_probe(int& argc, char** argv) {
    QGuiApplication::setAttribute(Qt::AA_ShareOpenGLContexts);
    const QGuiApplication application(argc, argv);
    std::setlocale(LC_NUMERIC, "C");
    const auto surface = std::make_shared<QOffscreenSurface>();
    surface->create();
    std::string verdict = probe_passed;
    try {
        const auto share =
            QtGlShare::open(surface, [](const gpu::GlShare&, const DeviceInfo&) { return ""; });
        if (!share) throw Error("there is no OpenGL context to share");
        gpu::prove_gl_output(share, QGuiApplication::arguments().value(2).toInt());
    } catch (const Error& error) {
        verdict = error.what();
    }
    fmt::print("{}{}\n", verdict_mark, verdict);
    return 0;
}

std::string verdict_of_probe(const QString& program, const QStringList& arguments) {
    QProcess probe;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    if (qGuiApp != nullptr) environment.insert("QT_QPA_PLATFORM", QGuiApplication::platformName());
    probe.setProcessEnvironment(environment);
    probe.start(program, arguments);
    if (!probe.waitForStarted()) return "its self-test could not be started";
    if (!probe.waitForFinished(30'000)) return "its self-test did not finish";

    const QString printed = QString::fromUtf8(probe.readAllStandardOutput());
    if (probe.exitStatus() != QProcess::NormalExit || !printed.contains(verdict_mark)) {
        return "the driver crashed in the self-test";
    }
    const QString verdict = printed.section(verdict_mark, -1).section('\n', 0, 0);
    return verdict == probe_passed ? "" : verdict.toStdString();
}

// Intel's runtime calls into Mesa without checking that it is new enough.
std::string known_gl_obstacle(const std::string& gl_driver, const DeviceInfo& device) {
    const auto mesa = QRegularExpression(R"(Mesa (\d+)\.)").match(QString::fromStdString(gl_driver));
    const bool too_old = mesa.hasMatch() && mesa.captured(1).toInt() < 24;
    return too_old && device.vendor.starts_with("Intel") ? "Intel's driver needs Mesa 24.0 or later for it"
                                                         : "";
}

std::string why_not_shareable(const gpu::GlShare& gl, const DeviceInfo& device) {
    if (std::string obstacle = known_gl_obstacle(gl.driver(), device); !obstacle.empty()) return obstacle;
    // Only a pass is remembered: a failure may be a passing one, and it is found quickly.
    const std::string key = fmt::format("{} {} {} {}", gl.driver(), device.index, device.name, device.driver);
    if (gpu::load_cached("gl", key) == probe_passed) return {};
    std::string verdict = verdict_of_probe(QCoreApplication::applicationDirPath() + "/ringscope",
                                           {gl_probe_command.data(), QString::number(device.index)});
    if (verdict.empty()) gpu::store_cached("gl", key, probe_passed);
    return verdict;
}

}  // namespace ringscope
