#pragma once

#include "model/recording.h"

namespace neartie {

struct Findings;

/// What to do next. The terminal and the issue text have a sentence for it, and the window a button too.
struct Advice {
    enum class Action {
        None,          ///< There is no one thing to do, so its sentence is a general hint.
        FreePort,      ///< Another server holds the port `number`.
        MendAndResume, ///< A start failed, for the reason in a note.
        ReadLog,       ///< Requests failed.
        Resume,
        MoreStarts,   ///< It takes `number` starts of each arm to tell them apart.
        GiveCommands, ///< The same, but Neartie cannot restart their servers.
        MoreRounds,
        SeedRequest,
        SendTheRest, ///< A part of the workload was left out, for the reason in a note.
        AddQuality,
        Investigate,
        InvestigateAnew, ///< The control no longer showed the difference, so no cure can be confirmed.
        SearchOn,        ///< An investigation has switches left to try, or `switches` to confirm.
        GiveSwitches,    ///< The engine's own are used up. `switches` may cure a part.
        TrySwitches,     ///< `switches` are the engine's usual ones, and untried.
        UseCure,         ///< `switches` were confirmed to cure everything.
        Widen,
        Export,
    };

    Action action = Action::None;
    ArmId arm = ControlArm;
    std::vector<std::string> switches; ///< Words to add to that arm's command.
    int number = 0;
};

/// The rest of the findings must be complete.
Advice adviceOn(const Recording& recording, const Findings& findings);

} // namespace neartie
