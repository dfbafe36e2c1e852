#include <gtest/gtest.h>

#include <QApplication>

#include "core/base/heap.h"
#include "tests/support/files.h"

int main(int argc, char** argv) {
    ringscope::share_one_heap();
    ::testing::InitGoogleTest(&argc, argv);
    const ringscope::test::TempDir home;
    for (const char* folder : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"})
        qputenv(folder, (home / folder).c_str());
    // Kernels take long to compile, so they are kept beside the tests from one run to the next.
    if (qEnvironmentVariableIsEmpty("XDG_CACHE_HOME")) {
        qputenv("XDG_CACHE_HOME",
                (std::filesystem::read_symlink("/proc/self/exe").parent_path() / "test-cache").c_str());
    }
    QApplication::setAttribute(Qt::AA_ShareOpenGLContexts);
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(argc, argv);
    return RUN_ALL_TESTS();
}
