#pragma once

#include <array>
#include <memory>
#include <optional>

#include "core/pipeline/pipeline.h"
#include "gpu/device/device_set.h"
#include "gpu/flight.h"
#include "gpu/present/presenter.h"
#include "gpu/present/set_presenter.h"
#include "gpu/transfer/transfer_cache.h"

namespace ringscope::gpu {

/// The Pipeline on OpenCL. Several may share a DeviceSet, if only one has frames in flight at a time.
class DevicePipeline final : public Pipeline {
public:
    explicit DevicePipeline(std::shared_ptr<DeviceSet> devices) : devices_(std::move(devices)) {}
    ~DevicePipeline() override;

    void configure(const Job& job) override;
    void restart_history() override;
    void restart_baseline() override;
    void upload_baseline(const ImageView& baseline) override;
    void restart_template() override;
    void upload_template(const ImageView& image) override;
    void retake_contrast() override;
    std::optional<FrameResult> redraw(const Extras& extras) override;
    std::vector<Shift> match_channels(const Job& job, const Image& set, int max_shift_px) override;
    std::vector<RouteTrial> compare_routes(const TrialProgress& progress) override;

    std::shared_ptr<SlotPool> slots() const override { return upload_->slots(); }
    const Route& route() const override { return route_; }
    void submit(SharedFrame frame, const Extras& extras) override;
    int in_flight() const override { return static_cast<int>(started_ - finished_); }
    FrameResult wait_for_result() override;
    Image download_baseline() override;
    Image download_template() override;
    std::vector<DeviceInfo> devices() override;

private:
    Flight& next_flight(const FrameStamp& stamp);
    void upload(SharedSlot slot, Flight& flight);
    bool kernel_can_fetch() const;
    void run_steps(EventLog& log);
    void present(const Extras& extras, Flight& flight);
    void move_history_to_ring();
    Route route_for(const Job& job);
    void rebuild_parts(const Job& job, const Route& route, Device& device);
    void warm_up();
    void trim_ring();

    // In this order, each outlives what points into it.
    std::shared_ptr<DeviceSet> devices_;
    Device* device_ = nullptr;
    std::optional<Job> job_;
    Route route_;
    UploadPlan plan_;
    std::optional<PictureLayout> layout_;
    std::shared_ptr<DeviceRing> ring_;
    TransferCache transfers_;
    Upload* upload_ = nullptr;
    Output* output_ = nullptr;
    std::optional<SetChain> chain_;
    std::unique_ptr<SetPresenter> presenter_;
    RawHistory history_;
    std::size_t history_length_ = 0;
    FrameStamp stamp_;
    std::vector<std::byte> packed_;
    std::array<Flight, max_in_flight> flights_;
    Clock::duration usual_summary_wait_{};
    Clock::duration usual_output_wait_{};
    std::uint64_t started_ = 0;
    std::uint64_t finished_ = 0;
};

}  // namespace ringscope::gpu
