#include "shell/export_preview.h"

#include "base/text.h"
#include "bundle/members.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "pages/figures.h"
#include "shell/mask_list.h"
#include "views/log_view.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QHeaderView>
#include <QPushButton>
#include <QStackedWidget>
#include <QTextBrowser>
#include <QTreeWidget>

namespace neartie::ui {

namespace {

/// Qt knows only a part of HTML, so this shows the report's content and not its layout.
class ReportPreview : public QTextBrowser {
public:
    ReportPreview() {
        setObjectName("reportPreview");
        setAccessibleName(tr("The report"));
        setOpenLinks(false);
        setFrameShape(QFrame::NoFrame);
    }

    QVariant loadResource(int /*type*/, const QUrl& name) override {
        const QByteArray address = name.toEncoded();
        const QImage picture = QImage::fromData(QByteArray::fromBase64(address.mid(address.indexOf(',') + 1)));
        return picture.scaledToWidth(viewport()->width() - 32, Qt::SmoothTransformation);
    }
};

} // namespace

ExportPreview::ExportPreview(Path recording, std::optional<Study> source, QWidget* parent)
    : QDialog(parent), m_recording(std::move(recording)),
      m_prompts(new QCheckBox(tr("Include the prompts, and what the server says of its build and its errors"))),
      m_wholeLogs(new QCheckBox(tr("Include every line of the server's log. Read it below first"))),
      m_members(new QTreeWidget), m_masks(new MaskList(std::move(source))), m_remarks(new Label),
      m_warnings(new Label({}, Tone::Differs)), m_copy(button(tr("Copy issue text"), "copyIssue")),
      m_save(button(tr("Save the ZIP…"), "saveBundle", true)) {
    setWindowTitle(tr("Export a bundle"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(QSize(70 * fontMetrics().height(), 46 * fontMetrics().height()).boundedTo(screen()->availableSize()));
    auto* title = new Label(tr("What will leave this machine"));
    title->setFont(scaledFont(font(), 1.35, true));
    m_prompts->setObjectName("includePrompts");
    m_prompts->setChecked(true);
    m_wholeLogs->setObjectName("includeWholeLogs");
    m_remarks->setObjectName("exportRemarks");
    m_members->setAccessibleName(tr("Members of the bundle"));
    m_members->setHeaderLabels({tr("Member"), tr("Size")});
    m_members->setRootIsDecorated(false);
    m_members->header()->setStretchLastSection(false);
    m_members->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_save->setDefault(true);
    auto* cancel = button(tr("Close"), "closeExport");
    auto* actions = new QHBoxLayout;
    actions->addWidget(m_copy);
    actions->addWidget(m_browse = button(tr("Open the report in a browser"), "browseReport"));
    connect(m_browse, &QPushButton::clicked, this, [this] { emit browserRequested(m_bundle->report); });
    actions->addStretch();
    actions->addWidget(cancel);
    actions->addWidget(m_save);
    auto* column = new QVBoxLayout(this);
    column->setSpacing(10);
    auto* content = new TextView("memberText", tr("The selected member"));
    content->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    auto* contents = new QHBoxLayout;
    contents->addWidget(m_members, 1);
    auto* report = new ReportPreview;
    auto* member = new QStackedWidget;
    member->addWidget(report);
    member->addWidget(content);
    contents->addWidget(member, 3);
    column->addWidget(title);
    column->addWidget(m_prompts);
    column->addWidget(m_wholeLogs);
    column->addLayout(contents, 3);
    column->addWidget(m_masks, 2);
    column->addWidget(m_remarks);
    column->addWidget(m_warnings);
    column->addLayout(actions);

    connect(m_members, &QTreeWidget::currentItemChanged, content, [=, this](const QTreeWidgetItem* item) {
        const bool isReport = item != nullptr && item->text(0) == ReportMember;
        member->setCurrentIndex(isReport ? 0 : 1);
        // The first line is an empty one, since Qt would otherwise scroll to the foot of the card.
        report->setHtml(isReport ? QString::fromStdString(m_bundle->report)
                                       .remove(QRegularExpression("<style>[^<]*</style>|<source [^>]*>"))
                                       .replace("<body>", "<body><br>")
                                 : QString());
        content->setPlainText(item != nullptr ? item->data(0, Qt::UserRole).toString() : QString());
    });
    connect(m_prompts, &QCheckBox::toggled, this, &ExportPreview::draft);
    connect(m_prompts, &QCheckBox::toggled, m_wholeLogs, &QWidget::setEnabled);
    connect(m_wholeLogs, &QCheckBox::toggled, this, &ExportPreview::draft);
    connect(m_masks, &MaskList::choicesChanged, this, &ExportPreview::draft);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_save, &QPushButton::clicked, this, [this] { emit saveRequested(m_bundle); });
    connect(m_copy, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setText(QString::fromStdString(m_bundle->issue));
        m_copy->setText(tr("Copied"));
    });
    draft();
}

void ExportPreview::draft() {
    m_copy->setText(tr("Copy issue text"));
    m_copy->setEnabled(false);
    m_save->setEnabled(false);
    m_browse->setEnabled(false);
    m_members->clear();
    m_remarks->setText(tr("Masking the recording and drawing the figures…"));
    m_warnings->say({});
    const auto failed = [this](const QString& message) { fail(message); };
    MaskChoices choices = m_masks->choices();
    choices.prompts = m_prompts->isChecked();
    choices.wholeLogs = m_wholeLogs->isChecked();
    m_worker.request(
        [source = m_recording, choices](const std::stop_token& stop) {
            const auto made = std::make_shared<const BundleDraft>(source, choices, stop);
            return std::pair(made, loadResults(made->recording(), stop));
        },
        [this, failed](const auto& masked) {
            m_worker.request(
                [made = masked.first, figures = renderFigures(masked.second)](const std::stop_token&) {
                    return std::make_shared<const Bundle>(made->finish(figures));
                },
                [this](const BundlePtr& bundle) { present(bundle); }, failed);
        },
        failed);
}

void ExportPreview::present(const BundlePtr& bundle) {
    m_bundle = bundle;
    for (const Bundle::Member& member : bundle->members) {
        auto* item = new QTreeWidgetItem(m_members, {shown(member.name), shown(sizeText(member.size))});
        item->setData(0, Qt::UserRole,
                      member.text.empty()
                          ? tr("This is not plain text. It is made from the same masked evidence as the other members.")
                          : shownLines(replaceAll(member.text, "\r\n", "\n")));
        if (member.name == ReportMember)
            m_members->setCurrentItem(item);
    }
    m_masks->present(bundle->values);
    m_remarks->setText(shownLines(join(bundle->remarks, "\n")));
    m_warnings->say(shownLines(join(bundle->warnings, "\n")));
    m_copy->setEnabled(true);
    m_save->setEnabled(true);
    m_browse->setEnabled(true);
}

void ExportPreview::fail(const QString& message) {
    m_remarks->setText(tr("No bundle could be made."));
    m_warnings->say(message);
}

} // namespace neartie::ui
