#pragma once

#include "search/exploration.h"

#include <QObject>
#include <set>

namespace neartie::ui {

class BenchPage;
class Dialogs;
class Measurements;
class PageStack;
class StudyEditing;

/// Opens the bench, and carries out what its page asks for.
class BenchVisits : public QObject {
public:
    BenchVisits(BenchPage& page, PageStack& pages, Measurements& measurements, StudyEditing& editing, Dialogs& dialogs);

    /// Shows the source's tries, and asks if `asks`. Unless `isTrusted`, the user reads its command before it first
    /// runs.
    void open(const BenchSource& source, const BenchSettings& settings, bool isTrusted, bool asks = true);
    /// On the first arm of a study that the user has given.
    void open(const Study& study);

private:
    bool mayRun(const BenchSettings& settings);

    BenchPage& m_page;
    PageStack& m_pages;
    Measurements& m_measurements;
    Dialogs& m_dialogs;
    bool m_isTrusted = false;
    std::set<std::pair<Path, QString>> m_allowed; ///< Recordings, each with a warning that the user has agreed to.
};

} // namespace neartie::ui
