#pragma once

#include <memory>

#include "gpu/flight.h"
#include "gpu/steps/set_chain.h"

namespace ringscope::gpu {

/// Makes one picture and one set of numbers from all that a SetChain has made. The calls are those of
/// Presenter, of which it has one, or for a merge one for each channel.
class SetPresenter {
public:
    virtual ~SetPresenter() = default;

    virtual void configure(const Job& job, const Route& route) = 0;
    virtual void retake_contrast() = 0;
    virtual bool can_fetch() const { return false; }

    /// `sets` are the raw frames as they were uploaded.
    virtual void render(const RawHistory& sets, const SetChain& chain, const cl::Buffer& image,
                        const Extras& extras, Flight& flight) = 0;
    virtual void measure(const SetChain& chain, const Extras& extras, Flight& flight) = 0;
    virtual void decode(Flight& flight) = 0;
};

using MakeSetPresenter = std::unique_ptr<SetPresenter>(Device& device, const Recipe& recipe);

/// The one that suits the recipe.
MakeSetPresenter make_set_presenter;

/// For a Presenter whose picture stays on the device, because another kernel finishes it.
inline Route without_direct(Route route) {
    route.upload = route.output = Strategy::copy;
    return route;
}

}  // namespace ringscope::gpu
