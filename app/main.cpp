#include <cstdio>
#include <cstdlib>
#include <exception>

#include "app/bench/run_bench.h"
#include "app/command_line.h"
#include "app/commands/run_cells.h"
#include "app/commands/run_info.h"
#include "app/commands/run_process.h"
#include "app/devices/device_report.h"
#include "app/devices/gpu_diagnosis.h"
#include "app/gl/gl_probe.h"
#include "app/logging.h"
#include "app/signals.h"
#include "app/window/run_window.h"
#include "core/base/error.h"
#include "core/threads/worker.h"
#include "gpu/device/pocl_cache.h"
#include "gpu/open_pipeline.h"

namespace ringscope {
namespace {

int run_command(int& argc, char** argv) {
    using Command = CommandLine::Command;
    if (argc > 1 && argv[1] == gl_probe_command) return run_gl_probe(argc, argv);
    const CommandLine line = parse_command_line(argc, argv);
    if (line.command != Command::print) start_logging(line.log_level);
    if (line.command != Command::print && line.command != Command::info) {
        enable_rusticl();
        gpu::prepare_pocl_cache();
    }
    switch (line.command) {
        case Command::print: std::fputs(line.text.c_str(), stdout); break;
        case Command::info: run_info(line.options.over({}).source, line.json); break;
        case Command::devices: run_devices(line.json, line.check); break;
        case Command::bench:
            run_bench({line.options.over({}).transfer.device, line.quick, line.study, line.report,
                       line.options.exports.overwrite});
            break;
        case Command::process:
            catch_quit_signals();
            return run_process(line.options, [] { return gpu::open_pipeline(); });
        case Command::cells:
            catch_quit_signals();
            return run_cells(line.options, *line.cells, [] { return gpu::open_pipeline(); });
        case Command::window: catch_quit_signals(); return run_window(line.options, argc, argv);
    }
    if (std::fflush(stdout) != 0) throw Error("Cannot write to standard output.");
    return 0;
}

int exit_status_of_command(int& argc, char** argv) {
    try {
        return run_command(argc, argv);
    } catch (const UsageError& error) {
        print_message(error.what());
        return 2;
    } catch (const std::exception& error) {
        print_message(error.what());
        return 1;
    }
}

}  // namespace
}  // namespace ringscope

int main(int argc, char** argv) {
    const int status = ringscope::exit_status_of_command(argc, argv);
    if (ringscope::Worker::any_left_behind()) {
        // A source or an export hangs, and static destructors could crash under it.
        ringscope::stop_logging();
        std::fflush(stdout);
        std::_Exit(status);
    }
    return status;
}
