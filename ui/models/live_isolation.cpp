#include "models/live_isolation.h"

#include "store/recording_file.h"

#include <utility>

namespace neartie::ui {

/// Turns the search's callbacks into signals on the GUI thread, in order.
class LiveIsolation::Relay : public IsolateObserver {
public:
    explicit Relay(LiveIsolation* owner) : m_owner(owner) {}

    void trialBegan(const std::vector<std::string>& switches) override {
        post([owner = m_owner, switches] { emit owner->trialBegan(switches); });
    }
    void trialEnded(const Trial& trial) override {
        post([owner = m_owner, trial] { emit owner->trialEnded(trial); });
    }
    void progressed(const Progress& progress) override {
        post([owner = m_owner, progress] { emit owner->progressed(progress); });
    }

private:
    template <typename Call>
    void post(Call call) {
        QMetaObject::invokeMethod(m_owner, std::move(call), Qt::QueuedConnection);
    }

    LiveIsolation* m_owner;
};

void LiveIsolation::start(const Study& study, const std::vector<std::string>& candidates, const Path& folder) {
    if (running())
        return;
    m_worker.request(
        [this, study, candidates, folder](const std::stop_token& stop) {
            std::filesystem::create_directories(folder);
            Relay relay(this);
            return isolate(study, {candidates, unusedPath(folder, study.name + " isolate", RecordingExtension)}, relay,
                           stop);
        },
        [this](const Isolation& result) { emit ended(result, {}); },
        [this](const QString& error) { emit ended({}, error); });
    emit started();
}

void LiveIsolation::stop() {
    if (m_worker.stop())
        emit stopping();
}

} // namespace neartie::ui
