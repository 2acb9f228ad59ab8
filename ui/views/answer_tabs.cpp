#include "views/answer_tabs.h"

#include "base/text.h"
#include "kit/strings.h"
#include "report/curl_line.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>

#include <algorithm>

namespace neartie::ui {
namespace {

QString wordsBefore(const Payload& payload, std::size_t position) {
    if (payload.traits().hasOptions)
        return shown(payload.label(position));
    const std::size_t from = position - std::min<std::size_t>(position, 6);
    std::string bytes;
    for (std::size_t at = from; at < position; ++at)
        bytes += payload.bytes(payload.chosen(at));
    return bytes.empty() ? QString() : (from > 0 ? "…" : "") + tokenText(bytes);
}

QString bodyText(std::string_view body) {
    // Laying text out is the GUI thread's work, so there must not be much of it.
    constexpr std::size_t most = MiB / 8;
    QString text = shownLines(replaceAll(body.substr(0, most), "\r\n", "\n"));
    if (body.size() > most)
        text += QObject::tr("\n… and %1 more.").arg(shown(counted(body.size() - most, "byte")));
    return text;
}

} // namespace

AnswerTab::AnswerTab(Selection& selection) : m_selection(selection), m_sides(new QComboBox), m_bar(new QHBoxLayout) {
    m_sides->setObjectName("answerChoice");
    m_sides->setAccessibleName(tr("Answer"));
    m_sides->setMinimumContentsLength(9);
    m_bar->addWidget(m_sides);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 4, 0, 0);
    column->setSpacing(4);
    column->addLayout(m_bar);
    connect(m_sides, &QComboBox::activated, this, [this] { load(); });
    connect(&selection, &Selection::pairChanged, this, [this] {
        const int kept = m_sides->currentIndex();
        m_sides->clear();
        for (int index = 0; index < m_selection.sides(); ++index)
            m_sides->addItem(tr("Answer %1").arg(Selection::letter(index)));
        m_sides->setCurrentIndex(kept >= 0 && kept < m_sides->count() ? kept : 1);
        if (isVisible())
            load();
    });
}

int AnswerTab::side() const {
    return std::clamp(m_sides->currentIndex(), 0, m_selection.sides() - 1);
}

void AnswerTab::showEvent(QShowEvent* /*event*/) {
    load();
}

NearTiesView::NearTiesView(Selection& selection)
    : AnswerTab(selection), m_words(new Label({}, Tone::Muted)),
      m_table(new RowTable("nearTies", tr("Near-ties, closest first"))) {
    m_words->elide();
    bar()->addWidget(m_words, 1);
    layout()->addWidget(m_table);
    m_table->horizontalHeader()->setStretchLastSection(true);
    onChosen(m_table, [this, &selection](const QModelIndex& index) {
        const std::size_t place = m_calls.at(index.row()).position;
        for (qsizetype position = 0; position < selection.positions(); ++position)
            if (selection.placeIn(side(), position) == place)
                return selection.setPosition(position);
    });
}

void NearTiesView::load() {
    const Selection& chosen = selection();
    const Labels& labels = chosen.labels();
    m_calls =
        chosen.empty() || chosen.textOnly() ? std::vector<CloseCall>() : closestCalls(chosen.payload(side()), 500);
    TableModel::Table table;
    table.columnTitles = {{tr("Margin"), tr("The likeliest, less the runner-up")},
                          {tr("Position")},
                          {labels.contextColumn},
                          {tr("Likeliest")},
                          {tr("Runner-up")},
                          {labels.driftColumn}};
    for (const CloseCall& call : m_calls) {
        const auto position = static_cast<qsizetype>(call.position);
        const int other = std::max(side(), 1);
        const auto fork = labels.sequential ? chosen.fork(other) : std::nullopt;
        TableModel::Item drift{figureText(
            chosen.placeIn(side(), position) == call.position ? chosen.driftAt(position, other) : std::nullopt)};
        if (position == fork)
            drift = {tr("%1, the fork").arg(drift.text), {}, Tone::Differs};
        else if (fork && position > fork)
            drift = {tr("after the fork"), {}, Tone::Muted};
        table.rows.push_back({{figureText(call.margin)},
                              {QString::number(position)},
                              {wordsBefore(chosen.payload(side()), call.position), {}, Tone::Muted},
                              {tokenLabel(call.first)},
                              {tokenLabel(call.second)},
                              drift});
    }
    m_table->setTable(std::move(table));
    m_words->setText(m_calls.empty() ? tr("This answer has no margins: they need at least two top logprobs.")
                                     : labels.nearTiesHint);
}

ExchangeView::ExchangeView(Selection& selection)
    : AnswerTab(selection), m_request(new TextView("rawRequest", tr("Raw request"))),
      m_reply(new TextView("rawReply", tr("Raw reply"))) {
    auto* copy = button(tr("Copy as curl"), "copyCurlOfSide");
    auto* words = new Label(tr("The request, and beside it the reply, as they crossed the wire."), Tone::Muted);
    words->elide();
    bar()->addWidget(words, 1);
    bar()->addWidget(copy);
    connect(copy, &QPushButton::clicked, this, [this] { copyAsCurl(side()); });
    auto* bodies = new QWidget;
    auto* row = new QHBoxLayout(bodies);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(m_request, 2);
    row->addWidget(m_reply, 3);
    layout()->addWidget(bodies);
    for (TextView* view : {m_request, m_reply}) {
        view->setFont(fixedFont(0.92));
        view->setWordWrapMode(QTextOption::WrapAnywhere);
        view->setMaximumBlockCount(0);
    }
}

void ExchangeView::load() {
    m_reader.cancel();
    m_request->clear();
    m_reply->clear();
    const ResultsPtr results = selection().results();
    if (selection().empty() || !results->file)
        return;
    m_reader.request(
        [results, answer = selection().id(side())](const std::stop_token&) {
            const Exchange exchange = results->file->exchange(answer);
            return QStringList{"POST " + shown(exchange.route) + "\n\n" + bodyText(exchange.request),
                               bodyText(exchange.reply)};
        },
        [this](const QStringList& texts) {
            m_request->setPlainText(texts[0]);
            m_reply->setPlainText(texts[1]);
        },
        [this](const QString& message) { m_request->setPlainText(message); });
}

void ExchangeView::copyAsCurl(int side) {
    const ResultsPtr results = selection().results();
    if (selection().empty() || !results->file)
        return;
    m_copier.request(
        [results, answer = selection().id(side)](const std::stop_token&) {
            return curlLine(results->recording.study.arms.at(results->armOf(answer)), results->file->exchange(answer));
        },
        [this, side](const std::string& line) {
            QApplication::clipboard()->setText(QString::fromStdString(line));
            emit told(tr("The request of %1 is on the clipboard.").arg(Selection::letter(side)), Tone::Agrees);
        },
        [this](const QString& message) { emit told(message, Tone::Differs); });
}

} // namespace neartie::ui
