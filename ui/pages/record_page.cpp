#include "pages/record_page.h"

#include "base/clock.h"
#include "base/text.h"
#include "http/endpoint.h"
#include "kit/strings.h"
#include "kit/widgets.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QSpinBox>
#include <QTreeWidget>
#include <QUrl>

namespace neartie::ui {

RecordPage::RecordPage(Path folder)
    : m_folder(std::move(folder)), m_url(new QLineEdit("http://127.0.0.1:8080")), m_port(new QSpinBox),
      m_toggle(button({}, "record", true)), m_copy(button(tr("Copy the address"), "copyAddress")),
      m_investigate(button(tr("Investigate these requests…"), "investigateCapture")),
      m_compare(button(tr("Compare with the run before"), "compareCaptures")), m_status(new Label),
      m_list(new QTreeWidget) {
    m_list->setObjectName("capturedTurns");
    m_list->setAccessibleName(tr("The turns so far"));
    m_list->setHeaderLabels({tr("turn"), tr("status"), tr("seconds"), tr("question"), tr("answer")});
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->header()->setSectionResizeMode(3, QHeaderView::Stretch);
    m_list->header()->setSectionResizeMode(4, QHeaderView::Stretch);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(makeControls());
    column->addWidget(m_list, 1);
    column->addLayout(makeActions());
    setFocusProxy(m_url);
    refresh();
}

QWidget* RecordPage::makeControls() {
    auto* title = new Label(tr("Record an app or an agent"));
    title->setFont(scaledFont(font(), 1.3, true));
    m_url->setObjectName("recordUrl");
    m_url->setAccessibleName(tr("The server's URL"));
    m_port->setAccessibleName(tr("The port to listen on"));
    m_port->setRange(0, 65535);
    m_port->setSpecialValueText(tr("any"));
    m_status->setObjectName("recordStatus");
    m_status->setTextInteractionFlags(Qt::TextSelectableByMouse);
    connect(m_toggle, &QPushButton::clicked, this, [this] {
        if (m_worker.busy())
            m_worker.stop();
        else
            start();
    });
    connect(m_url, &QLineEdit::returnPressed, m_toggle, &QPushButton::click);
    connect(m_copy, &QPushButton::clicked, this, [this] { QApplication::clipboard()->setText(m_address); });

    auto* row = new QHBoxLayout;
    row->addWidget(new Label(tr("Server")));
    row->addWidget(m_url, 1);
    row->addWidget(new Label(tr("Port")));
    row->addWidget(m_port);
    row->addWidget(m_toggle);
    row->addWidget(m_copy);
    auto* card = new Card(16);
    card->setTone(Tone::Accent);
    card->column()->addWidget(title);
    card->column()->addLayout(row);
    card->column()->addWidget(m_status);
    return card;
}

QLayout* RecordPage::makeActions() {
    connect(m_investigate, &QPushButton::clicked, this, [this] { emit openRequested({m_captures.back()}); });
    connect(m_compare, &QPushButton::clicked, this, [this] {
        emit openRequested({m_captures.end() - 2, m_captures.end()});
    });
    auto* row = new QHBoxLayout;
    row->addWidget(new Label(tr("Record the same task twice to find the first turn that differs."), Tone::Muted), 1);
    row->addWidget(m_compare);
    row->addWidget(m_investigate);
    return row;
}

void RecordPage::start() {
    const auto post = [this](auto action) { QMetaObject::invokeMethod(this, std::move(action)); };
    ProxyOptions options{m_url->text().toStdString(), m_port->value()};
    options.stored = [this, post](const Passage& passage) {
        constexpr std::size_t Longest = 200;
        if (!passage.asksModel && passage.error.empty())
            return;
        const QStringList cells{passage.status == 0 ? tr("no reply") : QString::number(passage.status),
                                QString::number(passage.seconds, 'f', 2),
                                shown(shortened(questionOf(passage), Longest)),
                                shown(shortened(answerOf(passage), Longest))};
        post([this, cells, isTurn = passage.asksModel] { addTurn(cells, isTurn); });
    };
    options.lost = [this, post](const std::string& reason) { post([this, reason] { emit failed(shown(reason)); }); };
    const auto ended = [this] {
        m_address.clear();
        refresh();
    };
    m_worker.request(
        [this, post, options, folder = m_folder](const std::stop_token& stop) {
            ProxyOptions own = options;
            create_directories(folder);
            own.out = unusedPath(folder, "capture", ".har");
            const Proxy proxy(own);
            post([this, file = own.out, address = shown(proxy.url() + Endpoint::parse(own.serverUrl).apiPath)] {
                m_file = file;
                m_address = address;
                m_turns = 0;
                m_list->clear();
                // The app keeps its address from one run to the next.
                m_port->setValue(QUrl(address).port());
                refresh();
            });
            waitForStop(stop);
        },
        ended,
        [this, ended](const QString& message) {
            ended();
            emit failed(message);
        });
}

void RecordPage::addTurn(const QStringList& cells, bool isTurn) {
    // The file has them all.
    constexpr int MostRows = 1000;
    const bool follows = m_list->verticalScrollBar()->value() == m_list->verticalScrollBar()->maximum();
    if (isTurn && ++m_turns == 1)
        m_captures.push_back(m_file);
    m_list->addTopLevelItem(new QTreeWidgetItem(QStringList{isTurn ? QString::number(m_turns) : QString()} + cells));
    if (m_list->topLevelItemCount() > MostRows)
        delete m_list->takeTopLevelItem(0);
    if (follows)
        m_list->scrollToBottom();
    refresh();
}

void RecordPage::refresh() {
    const bool running = !m_address.isEmpty();
    m_toggle->setText(running ? tr("Stop") : tr("Record"));
    m_url->setEnabled(!running);
    m_port->setEnabled(!running);
    m_copy->setEnabled(running);
    m_investigate->setEnabled(!running && !m_captures.empty());
    m_compare->setEnabled(!running && m_captures.size() > 1);
    m_status->setText(
        running ? tr("Give your app the address %1 in the place of the server's. Its requests go to %2.")
                      .arg(m_address, fromPath(m_file))
        : m_file.empty()
            ? tr("Neartie passes the app's requests on unchanged, and keeps them with their replies and timings. It stores the prompts, and no key.")
            : tr("%1 holds %2.").arg(fromPath(m_file), shown(counted(m_turns, "turn"))));
}

} // namespace neartie::ui
