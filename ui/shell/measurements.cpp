#include "shell/measurements.h"

#include "pages/setup_page.h"

namespace neartie::ui {

Measurements::Measurements(Path folder, SetupPage& setup) : m_folder(std::move(folder)), m_setup(setup) {
    connect(&m_run, &LiveRun::started, this, &Measurements::busyChanged);
    connect(&m_run, &LiveRun::ended, this, &Measurements::endRun);
    connect(&m_search, &LiveIsolation::started, this, &Measurements::busyChanged);
    connect(&m_search, &LiveIsolation::ended, this, &Measurements::busyChanged);
    connect(&setup, &SetupPage::testingChanged, this, &Measurements::busyChanged);
}

void Measurements::startRun(const Study& study, const Path& resume) {
    if (busy())
        emit refused(tr("One server is measured at a time. Stop what is running first."));
    else
        m_run.start(study, m_folder, resume);
}

void Measurements::startSearch(const Study& study, const std::vector<std::string>& candidates) {
    m_search.start(study, candidates, m_folder);
}

void Measurements::stop() {
    m_run.stop();
    m_search.stop();
    m_setup.stopTest();
}

bool Measurements::busy() const {
    return m_run.running() || m_search.running() || m_setup.testing();
}

void Measurements::endRun(const Path& recording, const QString& error) {
    if (!recording.empty())
        m_lastRun = {recording, m_run.study()};
    emit runEnded(recording, error);
    emit busyChanged();
}

} // namespace neartie::ui
