#include "models/live_isolation.h"

#include "kit/strings.h"
#include "store/recording_file.h"

#include <utility>

namespace neartie::ui {

/// Carries what the search says to the GUI thread, in order.
class LiveIsolation::Relay : public IsolateObserver {
public:
    explicit Relay(LiveIsolation* owner) : m_owner(owner) {}

    void search(const Study& study, const std::vector<std::string>& candidates, const Path& folder,
                const std::stop_token& stop) {
        Isolation result;
        QString error;
        try {
            std::filesystem::create_directories(folder);
            result = isolate(study, {candidates, unusedPath(folder, study.name + " isolate", RecordingExtension)},
                             *this, stop);
        } catch (const std::exception& failure) {
            error = shownLines(failure.what());
        }
        post([owner = m_owner, result, error] {
            owner->m_thread.join();
            emit owner->ended(result, error);
        });
    }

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
    m_thread = std::jthread([this, study, candidates, folder](const std::stop_token& stop) {
        Relay(this).search(study, candidates, folder, stop);
    });
    emit started();
}

void LiveIsolation::stop() {
    if (running() && m_thread.request_stop())
        emit stopping();
}

} // namespace neartie::ui
