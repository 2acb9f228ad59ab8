#pragma once

#include "plots/plot.h"

namespace neartie::ui {

/// How far the answers move at each value of a sweep.
class SweepPlot : public Plot {
public:
    explicit SweepPlot(Selection& selection);
    QString caption() const override;

protected:
    Chart chart() const override;
    QString describe(int id) const override;
    QString rowName(int id) const override { return describe(id); }
    void choose(int id) override;
    int current() const override;
};

/// The distances between whole starts, within each arm and across to the control, over the control's own band.
class NoisePlot : public Plot {
public:
    explicit NoisePlot(Selection& selection);
    QString caption() const override;

protected:
    Chart chart() const override;
    QString describe(int id) const override;
    QString rowName(int id) const override;
    void choose(int id) override;
    int current() const override { return m_chosen; }

private:
    enum class Kind { WithinControl, WithinArm, Across };
    struct Distance {
        const ArmComparison* comparison = nullptr;
        Kind kind = Kind::Across;
        int column = 0;
        double value = 0;
    };

    void collect();

    std::vector<Distance> m_distances;
    int m_chosen = -1;
};

} // namespace neartie::ui
