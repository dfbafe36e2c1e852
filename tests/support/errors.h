#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include "core/base/error.h"

namespace ringscope::test {

/// For EXPECT_TRUE: `action` throws an Error whose message contains `cause`.
template <typename Action>
::testing::AssertionResult fails_with(Action&& action, std::string_view cause) {
    try {
        action();
    } catch (const Error& error) {
        if (std::string_view(error.what()).find(cause) != std::string_view::npos) {
            return ::testing::AssertionSuccess();
        }
        return ::testing::AssertionFailure() << "the message was: " << error.what();
    }
    return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace ringscope::test
