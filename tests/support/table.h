#pragma once

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace ringscope::test {

/// The cells under `name` in a CSV file that has no quoted cells; none if there is no such column.
inline std::vector<std::string> csv_column(const std::filesystem::path& path, const std::string& name) {
    std::istringstream lines(read_file(path));
    std::vector<std::string> column;
    std::ptrdiff_t index = -1;
    for (std::string line; std::getline(lines, line);) {
        std::istringstream row(line + ',');
        std::vector<std::string> cells;
        for (std::string cell; std::getline(row, cell, ',');) cells.push_back(cell);
        if (index < 0) {
            index = std::ranges::find(cells, name) - cells.begin();
        } else if (index < std::ssize(cells)) {
            column.push_back(cells[index]);
        }
    }
    return column;
}

inline std::vector<double> csv_numbers(const std::filesystem::path& path, const std::string& name) {
    std::vector<double> numbers;
    for (const std::string& cell : csv_column(path, name)) numbers.push_back(std::stod(cell));
    return numbers;
}

}  // namespace ringscope::test
