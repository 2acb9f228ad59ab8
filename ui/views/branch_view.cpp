#include "views/branch_view.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "wording/pair_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace neartie::ui {

BranchView::BranchView(Selection& selection) : m_selection(selection) {
    setObjectName("branches");
    setAccessibleName(tr("Tree of all answers"));
    setFrameShape(QFrame::NoFrame);
    setFont(scaledFont(font(), 0.92));
    setFocusPolicy(Qt::StrongFocus);
    verticalScrollBar()->setSingleStep(rowHeight());
    horizontalScrollBar()->setSingleStep(40);
    connect(&selection, &Selection::resultsChanged, this, [this] {
        m_grower.cancel();
        m_arm.reset();
        m_asked.reset();
        setTree({});
    });
    connect(&selection, &Selection::pairChanged, this, &BranchView::follow);
}

void BranchView::setArm(std::optional<ArmId> arm) {
    m_arm = arm;
    follow();
}

void BranchView::showEvent(QShowEvent* /*event*/) {
    follow();
}

void BranchView::follow() {
    if (!isVisible() || m_selection.empty())
        return;
    const ResultsPtr results = m_selection.results();
    const AnswerIds answers = answersLike(results->recording, results->findings, m_selection.id(1), m_arm);
    if (std::exchange(m_asked, answers) == answers)
        return viewport()->update();
    m_grower.request([results, answers](const std::stop_token&) { return branchesOf(results->recording, answers); },
                     [this](const BranchTree& tree) { setTree(tree); },
                     [this](const QString& message) { setTree({}, message); });
}

void BranchView::setTree(BranchTree tree, const QString& error) {
    m_tree = std::move(tree);
    m_rowOf.clear();
    m_rowStarts.clear();
    std::set<std::size_t> columns;
    for (int index = 0; index < std::ssize(m_tree.branches); ++index) {
        // The commonest child comes right after its parent, and carries on in its row.
        if (index == 0 || m_tree.branches[index].parent != index - 1)
            m_rowStarts.push_back(index);
        m_rowOf.push_back(rows() - 1);
        columns.insert(m_tree.branches[index].begin);
    }
    m_columns.assign(columns.begin(), columns.end());
    setAccessibleDescription(error.isEmpty() ? shown(describe(m_tree)) : error);
    fitScrollBars();
    verticalScrollBar()->setValue(0);
    horizontalScrollBar()->setValue(0);
    emit treeChanged();
}

int BranchView::columnWidth() const {
    return std::clamp((width() - 120) / std::max(1, static_cast<int>(m_columns.size())), 64, 320);
}

int BranchView::xOf(std::size_t position) const {
    const auto column = static_cast<int>(std::ranges::lower_bound(m_columns, position) - m_columns.begin());
    return 10 + column * columnWidth() - horizontalScrollBar()->value();
}

QRect BranchView::branchRect(int branch) const {
    const Branch& of = m_tree.branches.at(branch);
    const int right = of.children.empty() ? viewport()->width() - 6 : xOf(of.end);
    return {xOf(of.begin), headerHeight() + m_rowOf[branch] * rowHeight() - verticalScrollBar()->value(),
            std::max(0, right - xOf(of.begin)), rowHeight()};
}

int BranchView::leafOf(int side) const {
    for (int index = static_cast<int>(m_tree.branches.size()) - 1; index >= 0; --index)
        if (std::ranges::binary_search(m_tree.branches[index].answers, m_selection.id(side)))
            return index;
    return -1;
}

void BranchView::fitScrollBars() {
    QScrollBar* down = verticalScrollBar();
    QScrollBar* across = horizontalScrollBar();
    down->setRange(0, std::max(0, heightFor(rows()) - viewport()->height()));
    down->setPageStep(viewport()->height());
    across->setRange(0, std::max(0, static_cast<int>(m_columns.size()) * columnWidth() + 90 - viewport()->width()));
    across->setPageStep(viewport()->width());
    viewport()->update();
}

void BranchView::reveal() {
    QScrollBar* down = verticalScrollBar();
    QScrollBar* across = horizontalScrollBar();
    if (const int leaf = leafOf(1); leaf >= 0) {
        const QRect rect = branchRect(m_rowStarts[m_rowOf[leaf]]);
        down->setValue(down->value() + std::min(0, rect.top() - headerHeight()) +
                       std::max(0, rect.bottom() + 4 - viewport()->height()));
        if (rect.left() < 0 || rect.left() > viewport()->width() - 60)
            across->setValue(across->value() + rect.left() - viewport()->width() / 2);
    }
    viewport()->update();
}

void BranchView::resizeEvent(QResizeEvent* /*event*/) {
    fitScrollBars();
}

QColor BranchView::colourOf(int branch) const {
    const Theme& theme = Theme::of(this);
    for (int side = 0; side < m_selection.sides(); ++side)
        if (std::ranges::binary_search(m_tree.branches[branch].answers, m_selection.id(side)))
            return theme.side(side);
    return theme.tint(theme.muted, 0.4);
}

void BranchView::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = Theme::of(this);
    QPainter painter(viewport());
    painter.setPen(theme.muted);
    if (m_tree.branches.empty()) {
        painter.drawText(viewport()->rect(), Qt::AlignCenter,
                         m_grower.busy() ? tr("Growing the tree…")
                                         : tr("No whole answer to this request was compared."));
        return;
    }
    for (const std::size_t position : m_columns) {
        if (const int x = xOf(position); x > -columnWidth() && x < width()) {
            painter.fillRect(x, 2, 1, height(), theme.tint(theme.border, 0.5));
            painter.drawText(QRect(x + 5, 0, columnWidth(), headerHeight()), Qt::AlignVCenter,
                             position > 0        ? QString::number(position)
                             : m_tree.characters ? tr("char. 0")
                                                 : tr("token 0"));
        }
    }
    painter.setClipRect(viewport()->rect().adjusted(0, headerHeight(), 0, 0));
    painter.setRenderHint(QPainter::Antialiasing);
    // Backwards, so that a parent and the nearer branches lie over the long stems.
    for (int branch = static_cast<int>(m_tree.branches.size()) - 1; branch >= 0; --branch)
        paintBranch(painter, branch);
}

void BranchView::paintBranch(QPainter& painter, int branch) const {
    const Theme& theme = Theme::of(this);
    const Branch& of = m_tree.branches[branch];
    const QRect rect = branchRect(branch);
    const QRect above = of.parent < 0 ? rect : branchRect(of.parent);
    if (rect.bottom() < 0 || above.top() > height() || rect.right() < 0 || rect.left() > width())
        return;
    const double share = *Share{of.answers.size(), m_tree.branches.front().answers.size()}.value();
    const double y = rect.bottom() - 4;
    QPainterPath line(QPointF(rect.left(), std::max(above.bottom() - 4, 0)));
    if (above.top() < rect.top()) {
        line.lineTo(rect.left(), y - 8);
        line.quadTo(rect.left(), y, rect.left() + 8, y);
    }
    line.lineTo(rect.right() + 1, y);
    painter.strokePath(line, QPen(colourOf(branch), 1.2 + 6 * std::sqrt(share), Qt::SolidLine, Qt::FlatCap));
    QRect label = rect.adjusted(7, 0, -3, -9);
    for (int side = m_selection.sides() - 1; of.children.empty() && side >= 0; --side) {
        if (std::ranges::binary_search(of.answers, m_selection.id(side))) {
            painter.setFont(scaledFont(font(), 0.9, true));
            paintChip(painter, QRect(label.right() - 16, label.top() + 2, 16, label.height() - 2),
                      Selection::letter(side), theme.side(side), theme.card);
            label.setRight(label.right() - 19);
        }
    }
    const QString count = shown(grouped(of.answers.size()));
    painter.setFont(scaledFont(font(), 1, true));
    painter.setPen(theme.accent);
    painter.drawText(label, Qt::AlignVCenter, count);
    label.setLeft(label.left() + painter.fontMetrics().horizontalAdvance(count) + 6);
    painter.setFont(font());
    painter.setPen(of.begin == of.end ? theme.muted : theme.text);
    const QString text = of.begin == of.end ? tr("(ends here)") : tokenText(of.text).trimmed();
    if (label.width() > 0 && (of.begin < of.end || of.children.empty()))
        painter.drawText(label, Qt::AlignVCenter, fontMetrics().elidedText(text, Qt::ElideRight, label.width()));
}

int BranchView::branchAt(const QPoint& point) const {
    for (int branch = 0; point.y() >= headerHeight() && branch < std::ssize(m_tree.branches); ++branch)
        if (branchRect(branch).contains(point))
            return branch;
    return -1;
}

void BranchView::choose(int branch) {
    const auto typical = [this](int index) {
        while (!m_tree.branches[index].children.empty())
            index = m_tree.branches[index].children.front();
        return m_tree.branches[index].answers.front();
    };
    const Branch& of = m_tree.branches[branch];
    if (of.parent < 0)
        return m_selection.selectAnswer(typical(branch));
    const std::vector<int>& ways = m_tree.branches[of.parent].children;
    m_selection.selectPair(typical(ways[ways[0] == branch ? 1 : 0]), typical(branch));
}

void BranchView::mousePressEvent(QMouseEvent* event) {
    if (const int branch = branchAt(event->pos()); branch >= 0 && event->button() == Qt::LeftButton)
        choose(branch);
}

void BranchView::keyPressEvent(QKeyEvent* event) {
    if (m_rowStarts.empty() || (event->key() != Qt::Key_Up && event->key() != Qt::Key_Down))
        return QAbstractScrollArea::keyPressEvent(event);
    const int leaf = leafOf(1);
    const int row = leaf < 0 ? 0 : m_rowOf[leaf] + (event->key() == Qt::Key_Up ? -1 : 1);
    choose(m_rowStarts[std::clamp(row, 0, rows() - 1)]);
    reveal();
}

bool BranchView::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString tip;
    if (const int branch = branchAt(help->pos()); branch >= 0) {
        const Branch& of = m_tree.branches[branch];
        tip =
            tr("%1 of %2, from position %3 for %4:\n%5\nClick to set one against the other way.")
                .arg(shown(grouped(of.answers.size())), shown(counted(m_tree.branches[0].answers.size(), "answer")),
                     QString::number(of.begin),
                     shown(counted(of.end - of.begin, m_tree.characters ? "character" : "token")), tokenText(of.text));
    }
    QToolTip::showText(help->globalPos(), plainTip(tip), this);
    return true;
}

QWidget* makeBranchesTab(Selection& selection) {
    auto* tab = new QWidget;
    auto* tree = new BranchView(selection);
    auto* sentence = new Label;
    sentence->setObjectName("branchSummary");
    sentence->setFont(scaledFont(tab->font(), 1, true));
    sentence->elide();
    auto* arms = new QComboBox;
    arms->setObjectName("branchArms");
    arms->setAccessibleName(QObject::tr("Arms in the tree"));
    arms->setFixedWidth(150);
    auto* top = new QHBoxLayout;
    top->addWidget(sentence, 1);
    top->addWidget(arms);
    auto* column = new QVBoxLayout(tab);
    column->setContentsMargins(4, 4, 0, 0);
    column->setSpacing(0);
    column->addLayout(top);
    column->addWidget(tree, 1);
    QObject::connect(tree, &BranchView::treeChanged, tab, [tab, tree, sentence] {
        sentence->setText(tree->accessibleDescription());
        tab->setAccessibleDescription(sentence->text());
    });
    QObject::connect(arms, &QComboBox::activated, tree,
                     [tree](int index) { tree->setArm(index == 0 ? std::nullopt : std::optional(ArmId{index - 1})); });
    QObject::connect(&selection, &Selection::resultsChanged, tab, [&selection, arms] {
        arms->clear();
        arms->addItem(QObject::tr("All arms"));
        for (const ArmId arm : selection.results()->recording.study.armIds())
            arms->addItem(selection.results()->armName(arm));
        arms->setVisible(arms->count() > 2 && !selection.results()->recording.saved);
    });
    return tab;
}

} // namespace neartie::ui
