#pragma once

#include "analysis/branches.h"
#include "plots/plot.h"

namespace neartie::ui {

/// Where answers first fork: the share of each arm's answers that still follow their baseline.
class SurvivalPlot : public Plot {
public:
    explicit SurvivalPlot(Selection& selection);
    QString caption() const override;

protected:
    Chart chart() const override;
    QString describe(int id) const override;
    QString rowName(int id) const override { return describe(id); }
    void choose(int id) override { selection().selectAnswer(AnswerId{id}); }
    int current() const override;

private:
    void count();
    /// The step at which this answer forks from its baseline.
    const Survival::Step* stepOf(AnswerId answer) const;

    std::vector<Survival> m_arms;
    bool m_characters = false;
};

} // namespace neartie::ui
