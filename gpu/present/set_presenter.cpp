#include "gpu/present/set_presenter.h"

#include "gpu/present/presenter.h"

namespace ringscope::gpu {
namespace {

class OneChannelPresenter final : public SetPresenter {
public:
    OneChannelPresenter(Device& device, const Recipe& recipe) : presenter_(device, recipe) {}

    void configure(const Job& job, const Route& route) override { presenter_.configure(job, route); }
    void retake_contrast() override { presenter_.retake_contrast(); }
    bool can_fetch() const override { return presenter_.can_fetch(); }
    void render(const RawHistory& sets, const SetChain& chain, const cl::Buffer& image, const Extras& extras,
                Flight& flight) override {
        presenter_.render(sets, chain.planes().front(), image, extras, flight);
    }
    void measure(const SetChain& chain, const Extras& extras, Flight& flight) override {
        presenter_.measure(chain.planes().front(), extras, flight);
    }
    void decode(Flight& flight) override { presenter_.decode(flight); }

private:
    Presenter presenter_;
};

}  // namespace

MakeSetPresenter make_merge_presenter, make_pair_presenter;

std::unique_ptr<SetPresenter> make_set_presenter(Device& device, const Recipe& recipe) {
    if (recipe.channel_count() == 1) return std::make_unique<OneChannelPresenter>(device, recipe);
    return (recipe.merges() ? make_merge_presenter : make_pair_presenter)(device, recipe);
}

}  // namespace ringscope::gpu
