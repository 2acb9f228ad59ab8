#pragma once

#include "models/results.h"

#include <QWidget>

namespace neartie::ui {

/// A lane for each arm, with a band for each start and in it a bar for each round, as tall as the round is wide.
/// Starts follow each other without gaps, so that the pause before a resumed run takes no room.
class Timeline : public QWidget {
    Q_OBJECT
public:
    struct Mark {
        ArmId arm{};
        double from = 0, to = 0; ///< Seconds along the timeline.
        int width = 0;           ///< 0 for a start.
        Tone tone = Tone::Muted;
        QString explanation;
    };

    Timeline();
    void clear();
    void addArm(const Arm& arm);
    void setResults(const Results& results);
    /// Empty once the run has ended.
    void setSecondsLeft(std::optional<double> seconds);
    const std::vector<Mark>& marks() const { return m_marks; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    int laneHeight() const;
    double now() const;
    QRectF lanes() const;
    QRectF rectOf(const Mark& mark) const;
    void paintMark(QPainter& painter, const Mark& mark) const;

    QStringList m_names;
    std::vector<Mark> m_marks;         ///< A start comes before its rounds.
    std::optional<std::size_t> m_open; ///< The start that is still going, and so grows.
    std::int64_t m_openedAtMs = 0;
    double m_length = 0;
    std::optional<double> m_left;
    int m_widest = 1;
};

} // namespace neartie::ui
