#include "views/inspector.h"

#include "base/text.h"
#include "evidence/float_bits.h"
#include "kit/bits_view.h"
#include "kit/strings.h"
#include "wording/pair_text.h"
#include "wording/terms.h"

#include <QBoxLayout>
#include <QPainter>
#include <QScrollArea>

#include <algorithm>
#include <array>
#include <cmath>

namespace neartie::ui {

/// One token, as each side rates it.
struct Candidate {
    QString label;
    std::array<Logprob, Selection::MostSides> logprobs;
    std::array<bool, Selection::MostSides> chosen{};
};

namespace {

double probabilityOf(Logprob logprob, AnswerKind kind) {
    if (!logprob.measured())
        return 0;
    return std::clamp(labelsOf(kind).logprobs ? std::exp(logprob.value()) : logprob.value(), 0.0, 1.0);
}

/// The component in which the two vectors lie furthest apart, or else the first.
std::vector<Candidate> componentAt(const Selection& selection, qsizetype position) {
    const auto inA = selection.placeIn(0, position);
    const auto inB = selection.placeIn(1, position);
    if (!inA || !inB || selection.payload(0).top(*inA).empty() || selection.payload(1).top(*inB).empty())
        return {};
    const std::span<const Entry> a = selection.payload(0).top(*inA);
    const std::span<const Entry> b = selection.payload(1).top(*inB);
    const std::vector<std::size_t> furthest = differingComponents(a, b, 1);
    const std::size_t index = furthest.empty() ? 0 : furthest.front();
    return {{QObject::tr("component %1").arg(index), {a[index].logprob, b[index].logprob}}};
}

/// Both top-k lists as one: the chosen tokens, then the rest rank by rank.
std::vector<Candidate> candidatesAt(const Selection& selection, qsizetype position) {
    if (traitsOf(selection.kind()).hasInputs)
        return componentAt(selection, position);
    std::vector<Candidate> candidates;
    std::vector<std::pair<const Payload*, const Entry*>> seen;
    const auto add = [&](const Payload& owner, const Entry& token) {
        if (std::ranges::any_of(seen, [&](auto other) { return sameToken(*other.first, *other.second, owner, token); }))
            return;
        seen.emplace_back(&owner, &token);
        Candidate& candidate = candidates.emplace_back(Candidate{tokenLabel(owner.bytes(token))});
        for (int side = 0; side < selection.sides(); ++side) {
            if (const auto place = selection.placeIn(side, position)) {
                const Payload& payload = selection.payload(side);
                candidate.logprobs.at(side) = lookUp(payload, *place, owner, token);
                candidate.chosen.at(side) = sameToken(payload, payload.chosen(*place), owner, token);
            }
        }
    };
    constexpr std::size_t mostRanks = 100;
    for (std::size_t rank = 0; rank <= mostRanks; ++rank) {
        for (int side = 0; side < selection.sides(); ++side) {
            const Payload& payload = selection.payload(side);
            if (const auto place = selection.placeIn(side, position); place && rank <= payload.top(*place).size())
                add(payload, rank == 0 ? payload.chosen(*place) : payload.top(*place)[rank - 1]);
        }
    }
    return candidates;
}

QString boundedMargin(std::optional<double> margin, bool bound) {
    return (margin && bound ? "≥ " : "") + figureText(margin);
}

} // namespace

/// A pair of bars for each token, as long as its probability.
class TopBars : public QWidget {
public:
    TopBars() {
        setObjectName("topBars");
        setAccessibleName(tr("Top-k lists of A and B"));
    }

    void setCandidates(std::vector<Candidate> candidates, AnswerKind kind, int sides) {
        m_sides = sides;
        m_candidates = std::move(candidates);
        m_kind = kind;
        QStringList spoken;
        for (const Candidate& candidate : m_candidates)
            spoken << tr("%1: A %2, B %3")
                          .arg(candidate.label, valueText(candidate.logprobs[0]), valueText(candidate.logprobs[1]));
        setAccessibleDescription(spoken.join("; "));
        setFixedHeight(m_candidates.empty() ? 0
                                            : barHeight() + 3 + static_cast<int>(m_candidates.size()) * rowHeight());
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& theme = Theme::of(this);
        QPainter painter(this);
        painter.setFont(scaledFont(font(), 0.85));
        painter.setPen(theme.muted);
        const QRect titles(0, 0, width(), barHeight() + 2);
        painter.drawText(titles, Qt::AlignLeft, shown(traitsOf(m_kind).entry));
        painter.drawText(titles.adjusted(labelWidth() + 12, 0, 0, 0), Qt::AlignLeft, tr("✓ chosen"));
        if (showsLogprobs() || !labelsOf(m_kind).logprobs)
            painter.drawText(titles, Qt::AlignRight, shown(traitsOf(m_kind).number));
        double largest = 1e-300;
        for (const Candidate& candidate : m_candidates)
            for (const Logprob logprob : candidate.logprobs)
                largest = std::max(largest, probabilityOf(logprob, m_kind));
        int top = barHeight() + 3;
        for (const Candidate& candidate : m_candidates) {
            painter.fillRect(0, top, width(), 1, theme.tint(theme.border, 0.5));
            painter.setFont(scaledFont(fixedFont(), 1, std::ranges::count(candidate.chosen, true) > 0));
            painter.setPen(theme.text);
            painter.drawText(QRect(0, top, labelWidth(), rowHeight()), Qt::AlignVCenter,
                             painter.fontMetrics().elidedText(candidate.label, Qt::ElideRight, labelWidth() - 2));
            for (int side = 0; side < m_sides; ++side)
                paintBar(painter, candidate, side, top + 2 + side * barHeight(), largest);
            top += rowHeight();
        }
    }

private:
    int barHeight() const { return QFontMetrics(fixedFont(0.92)).height() + 1; }
    int rowHeight() const { return m_sides * barHeight() + 3; }
    int labelWidth() const { return width() / 4; }
    bool showsLogprobs() const { return width() > 19 * barHeight(); }

    static QString valueText(Logprob logprob) {
        if (!logprob.measured())
            return logprob == Logprob::minusInfinity() ? "−∞" : tr("unknown");
        return QString::number(logprob.value(), 'f', 6);
    }

    void paintBar(QPainter& painter, const Candidate& candidate, int side, int top, double largest) const {
        const Theme& theme = Theme::of(this);
        const Logprob logprob = candidate.logprobs.at(side);
        const bool chosen = candidate.chosen.at(side);
        const QRect line(labelWidth(), top, width() - labelWidth(), barHeight());
        painter.setFont(scaledFont(fixedFont(), 0.92, chosen));
        painter.setPen(theme.side(side));
        painter.drawText(line, Qt::AlignVCenter, Selection::letter(side));
        painter.setPen(chosen ? theme.text : theme.muted);
        // A narrow panel has room only for the percentage.
        const int digit = QFontMetrics(fixedFont(0.92)).horizontalAdvance('0');
        const bool hasPercent = labelsOf(m_kind).logprobs && logprob.measured();
        const int ofNumber = showsLogprobs() || !hasPercent ? 10 * digit : 0;
        if (ofNumber > 0)
            painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight, valueText(logprob));
        if (hasPercent)
            painter.drawText(line.adjusted(0, 0, -ofNumber, 0), Qt::AlignVCenter | Qt::AlignRight,
                             QString::number(100 * probabilityOf(logprob, m_kind), 'f', 1) + "%");
        const int room = std::max(line.width() - 28 - ofNumber - (hasPercent ? 6 * digit : 0), 1);
        const double length = logprob.measured() ? std::max(1.0, room * probabilityOf(logprob, m_kind) / largest) : 0;
        painter.fillRect(QRectF(line.left() + 12, top + 2, length, barHeight() - 3),
                         theme.tint(theme.side(side), chosen ? 1 : 0.5));
        if (chosen)
            painter.drawText(line.adjusted(14 + qRound(length), 0, 0, 0), Qt::AlignVCenter, "✓");
    }

    std::vector<Candidate> m_candidates;
    AnswerKind m_kind = AnswerKind::Tokens;
    int m_sides = 2;
};

Inspector::Inspector(Selection& selection)
    : m_selection(selection), m_title(heading({})), m_kind(new Label), m_reason(new Label), m_bars(new TopBars),
      m_numbers(new Label), m_ulps(new Label), m_bits(new BitsView) {
    setAccessibleName(tr("Inspector"));
    m_title->setObjectName("position");
    m_kind->setObjectName("forkKind");
    m_kind->setFont(scaledFont(font(), 1, true));
    m_kind->setWordWrap(false);
    m_closeness->setObjectName("closeness");
    m_reason->setFont(scaledFont(font(), 0.94));
    m_numbers->setFont(m_reason->font());
    m_ulps->setFont(m_reason->font());
    m_ulps->setObjectName("ulps");
    m_ulps->setToolTip(tr("A ULP is one step of a float's last bit."));
    m_titleRow = new QHBoxLayout;
    m_title->elide();
    m_titleRow->addWidget(m_title, 1);
    m_titleRow->addWidget(m_kind);
    column()->addLayout(m_titleRow);

    auto* content = new QWidget;
    m_parts = new QVBoxLayout(content);
    m_parts->setContentsMargins(0, 0, 0, 0);
    for (QWidget* part : QList<QWidget*>{m_closeness, m_bars, m_reason, m_numbers, m_ulps, m_bits})
        m_parts->addWidget(part);
    m_parts->addStretch();
    column()->addWidget(scrolled(content), 1);
    connect(&selection, &Selection::positionChanged, this, &Inspector::refresh);
}

void Inspector::addTool(QWidget* tool) {
    m_titleRow->addWidget(tool);
}

void Inspector::refresh() {
    const qsizetype position = m_selection.position();
    const bool tokens = m_selection.positions() > 0 && !m_selection.textOnly();
    const Labels& labels = m_selection.labels();
    const auto& judgement = m_selection.pair().fork;
    QString kind;
    QString reason;
    Tone tone = Tone::Muted;
    if (m_selection.positions() == 0) {
        reason = tr("There is no token to inspect.");
    } else if (!tokens) {
        reason =
            tr("The server sent only text, so there are no top-k lists and no margins. Equal text can hide drift.");
    } else if (!labels.sequential && !(m_selection.placeIn(0, position) && m_selection.placeIn(1, position))) {
        kind = m_selection.placeIn(0, position) ? tr("only in A") : tr("only in B");
    } else if (traitsOf(m_selection.kind()).hasOptions) {
        kind = m_selection.choiceChanged(position) ? tr("the choice changed") : tr("the same choice");
        tone = m_selection.choiceChanged(position) ? Tone::Differs : Tone::Muted;
    } else if (judgement && position == m_selection.fork()) {
        kind = tr("fork: %1").arg(shown(nameOf(judgement->kind)));
        reason = shown(describe(*judgement, m_selection.kind()));
        tone = Tone::Differs;
    } else if (position > m_selection.lastCompared()) {
        kind = tr("after the fork");
        reason = tr("The contexts differ here, so a difference is not drift.");
    } else if (position == m_selection.firstBit()) {
        kind = tr("first bit");
        tone = Tone::Accent;
    }
    m_title->setText((m_selection.textOnly() ? tr("Character") : labels.positionTitle) + " " +
                     QString::number(position));
    m_kind->setText(kind);
    m_kind->setTone(tone);
    m_reason->say(reason);
    m_closeness->say(tokens && traitsOf(m_selection.kind()).isGenerated
                         ? shown(describeChoice(m_selection.payload(0), m_selection.payload(1), position,
                                                m_selection.pair().comparison.fork))
                         : QString());
    m_bars->setCandidates(tokens && !traitsOf(m_selection.kind()).hasInputs ? candidatesAt(m_selection, position)
                                                                            : std::vector<Candidate>(),
                          m_selection.kind(), m_selection.sides());
    m_numbers->say(tokens ? numbers() : QString());
    refreshBits();
    // A small window shows either the bars or the bits without scrolling. At the first bit, the bits come first.
    const bool bitsFirst = position == m_selection.firstBit() && position != m_selection.fork();
    m_parts->removeWidget(m_bars);
    m_parts->insertWidget(bitsFirst ? 5 : 1, m_bars);
}

void Inspector::refreshBits() {
    const qsizetype position = m_selection.position();
    const bool compared =
        m_selection.positions() > 0 && !m_selection.textOnly() && position <= m_selection.lastCompared();
    const std::vector<Candidate> candidates = compared ? candidatesAt(m_selection, position) : std::vector<Candidate>();
    const auto measured = [](const Candidate& each) {
        return each.logprobs[0].measured() && each.logprobs[1].measured();
    };
    // The first bit can be in the top-k, while the chosen token's logprob is the same.
    auto token = std::ranges::find_if(
        candidates, [&](const Candidate& each) { return measured(each) && each.logprobs[0] != each.logprobs[1]; });
    if (token == candidates.end())
        token = std::ranges::find_if(candidates, measured);
    const bool rounded = m_selection.pair().comparison.evidence == Grade::Decimals;
    m_bits->setVisible(token != candidates.end() && !rounded);
    if (token == candidates.end() || rounded)
        return m_ulps->say(token == candidates.end() ? QString()
                                                     : tr("The server rounds its numbers, so their bits are unknown."));
    const double a = token->logprobs[0].value();
    const double b = token->logprobs[1].value();
    const bool single =
        token->logprobs[0].isFloat32() && token->logprobs[1].isFloat32() && !traitsOf(m_selection.kind()).hasOptions;
    if (single)
        m_bits->setFloats(static_cast<float>(a), static_cast<float>(b));
    else
        m_bits->setDoubles(a, b);
    const std::uint64_t ulps = single ? ulpsBetween(static_cast<float>(a), static_cast<float>(b)) : ulpsBetween(a, b);
    m_ulps->say(tr("“%1” as %2: %3")
                    .arg(token->label, single ? "float32" : "float64",
                         ulps == 0 ? tr("the same bits") : tr("%1 apart").arg(shown(counted(ulps, "ULP")))));
}

QString Inspector::numbers() const {
    const qsizetype position = m_selection.position();
    const Labels& labels = m_selection.labels();
    const QString margins = tr("Margins: A %1, B %2");
    if (const auto& fork = m_selection.pair().fork; fork && position == m_selection.fork() && labels.sequential)
        return tr("Margins between these two tokens: A %1, B %2")
                   .arg(boundedMargin(fork->marginA, fork->marginAIsBound),
                        boundedMargin(fork->marginB, fork->marginBIsBound)) +
               tr("\nLargest drift of any listed token before it: %1").arg(figureText(fork->driftBefore));
    const auto marginOf = [&](int side) { return figureText(m_selection.marginAt(side, position)); };
    const auto drift = m_selection.driftAt(position);
    return ((traitsOf(m_selection.kind()).hasInputs ? QString() : margins.arg(marginOf(0), marginOf(1))) +
            (drift ? QString("\n%1: %2").arg(labels.signedDriftLabel, figureText(drift)) : ""))
        .trimmed();
}

} // namespace neartie::ui
