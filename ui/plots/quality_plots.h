#pragma once

#include "plots/plot.h"

namespace neartie::ui {

/// Each prompt's mean KL from the control, by arm, over the band of the control against itself.
class QualityPlot : public Plot {
public:
    explicit QualityPlot(Selection& selection);
    QString caption() const override;

protected:
    Chart chart() const override;
    QString describe(int id) const override;
    QString rowName(int id) const override;
    void choose(int id) override;
    int current() const override;

private:
    struct Column {
        QString name;
        std::optional<ArmId> arm; ///< Empty for the control against itself.
        const Shift* shift = nullptr;
    };
    struct Dot {
        std::size_t column = 0;
        PromptShift prompt;
    };

    void collect();

    std::vector<Column> m_columns;
    std::vector<Dot> m_dots;
};

/// Where in the sequence two sets of logprobs for the same tokens part.
class MismatchPlot : public Plot {
public:
    explicit MismatchPlot(Selection& selection);
    QString caption() const override;

    /// Those of saved files, or else of each arm's prefill against its decoding.
    static std::vector<std::pair<QString, const LogprobMismatch*>> mismatchesOf(const Results& results);

protected:
    Chart chart() const override;
    QString describe(int id) const override;
    QString rowName(int id) const override { return tr("Position %1").arg(id); }
    void choose(int id) override { selection().setPosition(id); }
    int current() const override { return static_cast<int>(selection().position()); }
};

} // namespace neartie::ui
