#pragma once

#include "plots/plot.h"

namespace neartie::ui {

/// How far each answer is from the solo answer, by width and arm, for every prompt.
class DispersionPlot : public Plot {
public:
    explicit DispersionPlot(Selection& selection);
    QString caption() const override;

protected:
    Chart chart() const override;
    QString describe(int id) const override;
    QString rowName(int id) const override { return selection().results()->describe(AnswerId{id}); }
    void choose(int id) override { selection().selectAnswer(AnswerId{id}); }
    int current() const override { return selection().id(1); }
};

} // namespace neartie::ui
