#include "views/state_grid.h"

#include "kit/strings.h"
#include "kit/widgets.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>
#include <map>
#include <utility>

namespace neartie::ui {

StateGrid::StateGrid(Selection& selection) : m_selection(selection) {
    setObjectName("states");
    setAccessibleName(tr("States of every answer"));
    setFrameShape(QFrame::NoFrame);
    setFont(scaledFont(font(), 0.88));
    setFocusPolicy(Qt::StrongFocus);
    verticalScrollBar()->setSingleStep(tileSize());
    connect(&selection, &Selection::pairChanged, this, &StateGrid::layOut);
}

void StateGrid::layOut() {
    m_tiles.clear();
    m_titles.clear();
    int top = 0;
    for (const ArmId arm : m_selection.empty() ? IdRange<ArmId>(0) : m_selection.results()->recording.study.armIds()) {
        if (m_selection.results()->recording.saved) {
            top = layOutReply(arm, top);
            continue;
        }
        m_titles.push_back({QRect(14, top, width() - 26, tileSize()), m_selection.results()->armName(arm), arm});
        top += tileSize() + 3;
        for (const Cell& cell : m_selection.results()->findings.arms[arm].cells)
            if (cell.prompt == m_selection.prompt() && !cell.answers.empty())
                top = layOutCell(cell, top);
        top += 4;
    }
    verticalScrollBar()->setRange(0, std::max(0, top - 4 - viewport()->height()));
    verticalScrollBar()->setPageStep(viewport()->height());
    reveal();
}

int StateGrid::layOutReply(ArmId arm, int top) {
    const Results& results = *m_selection.results();
    const int size = tileSize() + 6;
    int left = width() - 14;
    for (std::size_t place = results.recording.answers.size(); place > 0; --place) {
        const auto answer = idAt<AnswerId>(place - 1);
        if (results.armOf(answer) == arm && results.recording.answers[answer].prompt == m_selection.prompt()) {
            left -= size + 1;
            m_tiles.push_back({QRect(left, top + 2, size, size), answer});
        }
    }
    m_titles.push_back({QRect(14, top + 2, left - 20, size), results.armName(arm), arm});
    return top + size + 6;
}

int StateGrid::layOutCell(const Cell& cell, int top) {
    const Recording& recording = m_selection.results()->recording;
    const int size = tileSize();
    const int left = fontMetrics().horizontalAdvance(probe::Neighbours + QString(" 8")) + 7;
    // Always leaves room for the scroll bar, so that its coming and going does not change the layout.
    const int right = width() - 13;
    const QString name = shown(cell.probe);
    m_titles.push_back({QRect(0, top, left - 4, size), cell.probe == probe::Width || cell.width > 1
                                                           ? name + " " + QString::number(cell.width)
                                                           : name});
    if (constexpr std::size_t mostTiles = 160; cell.answers.size() > mostTiles)
        return layOutTally(cell, left, top);
    std::map<RoundId, std::map<int, AnswerId>> rounds;
    for (const AnswerId answer : cell.answers)
        rounds[recording.answers[answer].round][recording.answers[answer].copy] = answer;
    int x = left;
    std::optional<StartId> start;
    const ArmId arm = m_selection.results()->armOf(cell.answers.front());
    const bool severalStarts = m_selection.results()->findings.arms[arm].starts > 1;
    for (const auto& [round, copies] : rounds) {
        bool tagged =
            std::exchange(start, recording.rounds[round].start) != recording.rounds[round].start && severalStarts;
        int needed = static_cast<int>(copies.size()) * size + (tagged ? size + 4 : 0);
        for (const auto& [copy, answer] : copies) {
            if (x > left && x + needed > right) {
                x = left;
                top += size + 2;
            }
            if (std::exchange(tagged, false))
                x = layOutStart(recording.numberOf(*start), x > left ? x + 3 : x, top);
            needed = size;
            m_tiles.push_back({QRect(x, top, size - 1, size), answer});
            x += size;
        }
        x += cell.width > 1 ? 5 : 0;
    }
    return top + size + 2;
}

int StateGrid::layOutStart(std::size_t number, int x, int top) {
    const QString tag = tr("s%1").arg(number);
    const int wide = fontMetrics().horizontalAdvance(tag) + 2;
    m_titles.push_back({QRect(x, top, wide, tileSize()), tag});
    return x + wide;
}

int StateGrid::layOutTally(const Cell& cell, int left, int top) {
    const Results& results = *m_selection.results();
    std::map<std::optional<int>, Tile> byState;
    for (const AnswerId answer : cell.answers) {
        Tile& tile = byState[results.findings.answers[answer].state];
        if (tile.count++ == 0 || answer == m_selection.id(1))
            tile.answer = answer;
    }
    std::vector<Tile> tiles;
    tiles.reserve(byState.size());
    for (const auto& entry : byState)
        tiles.push_back(entry.second);
    std::ranges::stable_sort(tiles, std::greater(), &Tile::count);
    constexpr std::size_t mostStates = 24;
    std::size_t placed = 0;
    int x = left;
    for (Tile& tile : tiles) {
        if (placed >= mostStates && tile.answer != m_selection.id(1) && results.findings.answers[tile.answer].state)
            continue;
        const int wide = fontMetrics().horizontalAdvance(QString("aww ×%1").arg(tile.count));
        if (x > left && x + wide > width() - 13) {
            x = left;
            top += tileSize() + 2;
        }
        tile.rect = QRect(x, top, wide, tileSize());
        m_tiles.push_back(tile);
        x += wide + 2;
        ++placed;
    }
    if (placed < tiles.size()) {
        top += tileSize() + 2;
        m_titles.push_back(
            {QRect(left, top, width() - left - 13, tileSize()), tr("and %1 rarer states").arg(tiles.size() - placed)});
    }
    return top + tileSize() + 2;
}

QRect StateGrid::answerRect(AnswerId answer) const {
    const auto tile = std::ranges::find(m_tiles, answer, &Tile::answer);
    return tile == m_tiles.end() ? QRect() : tile->rect.translated(0, -verticalScrollBar()->value());
}

void StateGrid::reveal() {
    const QRect rect = answerRect(m_selection.id(1));
    if (!rect.isNull() && !viewport()->rect().contains(rect))
        verticalScrollBar()->setValue(verticalScrollBar()->value() + rect.center().y() - viewport()->height() / 2);
    viewport()->update();
}

void StateGrid::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = Theme::of(this);
    const QRect visible = viewport()->rect().translated(0, verticalScrollBar()->value());
    QPainter painter(viewport());
    painter.translate(0, -visible.top());
    for (const Title& title : m_titles) {
        painter.setFont(scaledFont(font(), 1, title.arm.has_value()));
        painter.setPen(title.arm ? theme.text : theme.muted);
        painter.drawText(title.rect, Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(title.text, Qt::ElideMiddle, title.rect.width()));
        if (title.arm)
            paintSymbol(painter, QPointF(5, title.rect.center().y() + 1), armSymbol(*title.arm), theme.arm(*title.arm));
    }
    for (const Tile& tile : m_tiles)
        if (tile.rect.intersects(visible))
            paintTile(painter, tile);
    painter.setBrush(Qt::NoBrush);
    for (const Tile& tile : m_tiles) {
        for (int side = m_selection.sides() - 1; side >= 0; --side) {
            if (tile.answer == m_selection.id(side)) {
                painter.setPen(QPen(theme.side(side), side == 1 && hasFocus() ? 3 : 2));
                painter.drawRoundedRect(tile.rect, 3, 3);
            }
        }
    }
}

void StateGrid::paintTile(QPainter& painter, const Tile& tile) const {
    const Theme& theme = Theme::of(this);
    const Results& results = *m_selection.results();
    const auto state = results.findings.answers[tile.answer].state;
    const QString letter = results.stateName(tile.answer);
    painter.setFont(scaledFont(font(), tile.count > 0 || letter.size() < 2 ? 1 : letter.size() == 2 ? 0.8 : 0.6));
    const QString times = tile.count == 0 ? QString() : QString(" ×%1").arg(tile.count);
    if (state)
        paintChip(painter, tile.rect, letter + times, theme.state(*state), theme.text);
    else if (results.recording.answers[tile.answer].failed())
        paintChip(painter, tile.rect, "!" + times, theme.differs, theme.card);
    else
        paintChip(painter, tile.rect, "–" + times, theme.card, theme.muted);
}

void StateGrid::resizeEvent(QResizeEvent* /*event*/) {
    verticalScrollBar()->setValue(0);
    layOut();
}

const StateGrid::Tile* StateGrid::tileAt(const QPoint& point) const {
    const QPoint place = point + QPoint(0, verticalScrollBar()->value());
    const auto tile = std::ranges::find_if(m_tiles, [&place](const Tile& each) { return each.rect.contains(place); });
    return tile == m_tiles.end() ? nullptr : &*tile;
}

void StateGrid::mousePressEvent(QMouseEvent* event) {
    const Tile* tile = tileAt(event->pos());
    if (tile == nullptr || event->button() != Qt::LeftButton)
        return;
    if (event->modifiers().testFlag(Qt::ControlModifier))
        m_selection.toggleExtra(tile->answer);
    else if (event->modifiers().testFlag(Qt::ShiftModifier))
        m_selection.selectPair(tile->answer, m_selection.id(1));
    else
        m_selection.selectAnswer(tile->answer);
}

void StateGrid::keyPressEvent(QKeyEvent* event) {
    if (!m_tiles.empty() && event->key() == Qt::Key_Space)
        return m_selection.toggleExtra(m_selection.id(1));
    if (m_tiles.empty() || (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right)) {
        QAbstractScrollArea::keyPressEvent(event);
        return;
    }
    const int side = event->modifiers().testFlag(Qt::ShiftModifier) ? 0 : 1;
    const int step = event->key() == Qt::Key_Left ? -1 : 1;
    // An answer can be in two cells. Only its first tile is a stop, or the keys would go round in a circle.
    const auto firstTileOf = [this](AnswerId answer) {
        return std::ranges::find(m_tiles, answer, &Tile::answer) - m_tiles.begin();
    };
    auto at = firstTileOf(m_selection.id(side));
    at = at == std::ssize(m_tiles) ? 0 : at + step;
    while (at >= 0 && at < std::ssize(m_tiles) && firstTileOf(m_tiles[at].answer) != at)
        at += step;
    if (at < 0 || at >= std::ssize(m_tiles))
        return;
    if (side == 0)
        m_selection.selectPair(m_tiles[at].answer, m_selection.id(1));
    else
        m_selection.selectAnswer(m_tiles[at].answer);
}

bool StateGrid::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const Tile* tile = tileAt(help->pos());
    const QString tip = tile == nullptr
                            ? QString()
                            : m_selection.results()->describe(tile->answer) +
                                  tr("\nClick to show it as B, Shift+click as A, or Ctrl+click beside them.");
    QToolTip::showText(help->globalPos(), plainTip(tip), this);
    return true;
}

} // namespace neartie::ui
