#include "views/log_view.h"

#include "kit/strings.h"
#include "runner/server_log.h"
#include <QSyntaxHighlighter>

namespace neartie::ui {

namespace {

class ErrorMarker : public QSyntaxHighlighter {
public:
    explicit ErrorMarker(TextView& log) : QSyntaxHighlighter(log.document()), m_log(log) {}

protected:
    void highlightBlock(const QString& line) override {
        QTextCharFormat format;
        format.setForeground(Theme::of(&m_log).differs);
        format.setFontWeight(QFont::Bold);
        if (tellsOfError(line.toStdString()))
            setFormat(0, static_cast<int>(line.size()), format);
    }

private:
    const TextView& m_log;
};

} // namespace

void markErrorsIn(TextView& log) {
    new ErrorMarker(log);
}

TextView::TextView(const char* name, const QString& spoken) {
    setObjectName(name);
    setAccessibleName(spoken);
    setReadOnly(true);
    setFrameShape(QFrame::NoFrame);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setMaximumBlockCount(10000);
}

LogView::LogView(Selection& selection) : TextView("log", tr("Server log")), m_selection(selection) {
    setFont(fixedFont(0.92));
    setLineWrapMode(NoWrap);
    markErrorsIn(*this);
    connect(&selection, &Selection::resultsChanged, this, [this] {
        m_start.reset();
        m_reader.cancel();
        clear();
    });
    connect(&selection, &Selection::pairChanged, this, &LogView::load);
}

void LogView::showEvent(QShowEvent* event) {
    TextView::showEvent(event);
    load();
}

void LogView::load() {
    const ResultsPtr results = m_selection.results();
    if (!isVisible() || !results || !results->file || results->recording.starts.empty())
        return;
    const StartId start = m_selection.empty() ? StartId{0} : results->recording.roundOf(m_selection.id(1)).start;
    if (std::exchange(m_start, start) == start)
        return;
    const auto display = [this](const QString& text) { setPlainText(text); };
    m_reader.request(
        [results, start](const std::stop_token&) {
            constexpr std::size_t most = MiB / 2;
            const std::string log = results->file->log(start);
            const Start& of = results->recording.starts[start];
            const QString title =
                tr("%1, start %2").arg(results->armName(of.arm), QString::number(results->recording.numberOf(start)));
            if (log.empty())
                return title + tr(": no log. Neartie has one only for a server that it launched.");
            const bool cut = log.size() > most;
            return title + (cut ? tr(", the end of the log\n") : "\n") +
                   shownLines(std::string_view(log).substr(cut ? log.size() - most : 0));
        },
        display, display);
}

} // namespace neartie::ui
