#include "core/base/folders.h"

#include <glib.h>

namespace ringscope {

std::filesystem::path cache_folder() {
    return std::filesystem::path(g_get_user_cache_dir()) / "ringscope";
}

std::filesystem::path config_folder() {
    return std::filesystem::path(g_get_user_config_dir()) / "ringscope";
}

std::filesystem::path data_folder() {
    return std::filesystem::path(g_get_user_data_dir()) / "ringscope";
}

std::filesystem::path state_folder() {
    return std::filesystem::path(g_get_user_state_dir()) / "ringscope";
}

}  // namespace ringscope
