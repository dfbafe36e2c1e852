#include "app/window/run_window.h"

#include <QApplication>
#include <QBuffer>
#include <QTimer>

#include <spdlog/spdlog.h>

#include <clocale>

#include "app/devices/device_report.h"
#include "app/gl/gl_pipeline.h"
#include "app/logging.h"
#include "app/quit_watch.h"
#include "app/scripts/script_server.h"
#include "app/signals.h"
#include "app/window/qt_messages.h"
#include "app/window/remembered_settings.h"
#include "core/base/error.h"
#include "core/base/heap.h"
#include "core/base/whole_file.h"
#include "core/exports/output_guard.h"
#include "core/sources/bridge/push_location.h"
#include "gpu/open_pipeline.h"
#include "ui/main_window.h"
#include "ui/view/surface.h"

namespace ringscope {
namespace {

void require_display() {
    for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
        if (!qEnvironmentVariableIsEmpty(variable)) return;
    }
    throw Error(fmt::format("There is no display to show the window on. {}", no_display_advice));
}

/// As in `process`, a strategy that was typed is never swapped for another; a remembered one may be.
Settings for_this_view(Settings settings, const Options& options, bool use_gl) {
    if (settings.transfer.output == Strategy::gl && !use_gl) {
        if (options.gives("output"))
            throw Error("--output gl needs a display with accelerated OpenGL. Use --output auto.");
        settings.transfer.output = Strategy::automatic;
    }
    settings.display.zoom_histogram = !options.exports.paths.contains("histogram");
    return settings;
}

/// A `push:` source listens, so it is not opened just because it was open the last time.
Settings without_unasked_listening(const Settings& remembered, const Options& options) {
    return !options.source && is_push_location(remembered.source.location) ? with_source(remembered, {})
                                                                           : remembered;
}

SettingsKeeper settings_keeper_of(ui::LiveModel& model) {
    return [&model](const Settings& settings, const std::function<void()>& done) {
        model.post([&model, settings, done] {
            model.set_settings(settings);
            done();
        });
    };
}

void save_screenshot(QWidget& window, const std::filesystem::path& path) {
    QBuffer encoded;
    if (!window.grab().save(&encoded, "PNG")) throw Error("Cannot take a screenshot of the window.");
    replace_whole_file(path, {encoded.data().data(), static_cast<std::size_t>(encoded.size())});
}

/// What a signal has cost the outputs that the command line named. It is how a live run ends.
std::optional<std::string> shortfall_of_outputs(const Options& options, const StreamStatus& at_quit,
                                                const StreamStatus& last) {
    if (options.recording && last.recording.recorded == 0) return std::string(nothing_was_recorded);
    const bool was_writing =
        at_quit.exporting || at_quit.recording.state == RecordingStatus::State::recording;
    const bool file_is_cut_short = last.source && !last.source->live && was_writing;
    if (last.frames_processed > 0 && !file_is_cut_short) return std::nullopt;
    return fmt::format("Interrupted after {} frames.", last.frames_processed);
}

void quit_when_asked(ui::LiveModel& model, QWidget& window, std::optional<Seconds> quit_after) {
    QObject::connect(&model, &ui::LiveModel::refreshed, &window, [quit_after, start = Clock::now()] {
        if (quit_requested() || (quit_after && Clock::now() - start >= *quit_after)) QApplication::exit();
    });
}

}  // namespace

int run_window(const Options& options, int& argc, char** argv) {
    const auto started = Clock::now();
    share_one_heap();
    RememberedSettings remembered;
    const Settings wanted = options.over(without_unasked_listening(remembered.settings(), options));
    require_display();
    QApplication::setAttribute(Qt::AA_ShareOpenGLContexts);
    explain_missing_display();
    const QApplication application(argc, argv);
    log_qt_messages();
    std::setlocale(LC_NUMERIC, "C");
    QLocale::setDefault(QLocale::c());
    QApplication::setApplicationName("Ringscope");
    QApplication::setDesktopFileName("ringscope");

    const bool use_gl = ui::opengl_is_preferred();
    spdlog::debug("Drawing with {} on {}", use_gl ? "OpenGL" : "QPainter",
                  QApplication::platformName().toStdString());
    ui::LiveModel model(use_gl ? gl_pipeline_factory() : PipelineFactory([] { return gpu::open_pipeline(); }),
                        {.inhibit_program = "systemd-inhibit"});
    const QuitWatch watch(model.experiment());
    std::vector<std::string> unread_errors;
    const QtLastAct last_act([&](const std::string& cause) {
        model.experiment().finish();
        for (const std::string& error : unread_errors) print_message(error);
        exit_at_once(model.experiment(), cause);
    });
    std::optional<ScriptServer> scripts;
    if (options.listen) scripts.emplace(*options.listen, model.experiment(), settings_keeper_of(model));
    model.loop().links().open_and_wait(options.links);
    // The stream opens the source and loads its kernels while the panels are built.
    if (options.also) model.add_second_camera();
    model.stream().start_exports(options.exports);
    if (options.recording) model.experiment().start_recording(*options.recording);
    model.set_settings(for_this_view(wanted, options, use_gl));
    if (options.also)
        model.second_camera()->set_settings(options.also->over({.display = {.zoom_histogram = true}}));

    const auto log_first_frame = [started] {
        spdlog::info("First frame on screen after {:.0f} ms", Milliseconds(Clock::now() - started).count());
    };
    ui::MainWindow window(model, {use_gl, device_report, log_first_frame});
    for (const std::string& warning : {remembered.problem(), options.recorded_problem, options.rois_notice}) {
        if (!warning.empty()) model.notify(Notice::Level::warning, QString::fromStdString(warning));
    }
    // Nobody reads the window's messages if it was told when to quit, or once it has closed. A script that
    // named outputs must learn from the exit status whether they are complete.
    const bool has_named_outputs = options.recording || !options.exports.paths.empty();
    const auto keep_if_unread = [&](const Notice& notice) {
        const bool unread =
            options.quit_after || window.isHidden() || (notice.lost_output && has_named_outputs);
        if (unread && notice.level == Notice::Level::error && (unread_errors.empty() || notice.lost_output))
            unread_errors.push_back(notice.text);
    };
    QObject::connect(&model, &ui::LiveModel::noticed, &window, keep_if_unread);
    QObject::connect(&model, &ui::LiveModel::second_camera_noticed, &window, keep_if_unread);
    quit_when_asked(model, window, options.quit_after);
    window.show();
    QApplication::exec();

    const StreamStatus at_quit = model.stream().status();
    if (at_quit.state != RunState::failed) remembered.save(model.settings());
    if (!options.screenshot.empty()) save_screenshot(window, options.screenshot);
    if (window.isVisible()) window.close();
    model.finish();
    QApplication::sendPostedEvents(&model);
    if (unread_errors.empty() && quit_requested() && has_named_outputs) {
        if (const auto shortfall = shortfall_of_outputs(options, at_quit, model.stream().status()))
            unread_errors.push_back(*shortfall);
    }
    for (const std::string& error : unread_errors) print_message(error);
    return unread_errors.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace ringscope
