#include <cstdint>
#include <string>

#include "core/analysis/lut_file.h"
#include "core/base/error.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    // Chance never writes 256 good rows, so the input is also tried as the end of a table.
    static const std::string most_rows = [] {
        std::string rows;
        for (int i = 0; i < 255; ++i) rows += std::to_string(i) + " 0 0 0\n";
        return rows;
    }();
    const std::string table = most_rows + std::string(input);
    for (const std::string_view bytes : {input, std::string_view(table)}) {
        try {
            ringscope::parse_lut(bytes);
        } catch (const ringscope::Error&) {
            continue;
        }
    }
    return 0;
}
