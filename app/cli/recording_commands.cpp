#include "commands.h"
#include "output.h"

#include "bundle/verify.h"
#include "import/merge.h"
#include "store/recording_file.h"

namespace neartie::cli {
int showCommand(const Arguments& arguments) {
    const Recording recording = RecordingFile(arguments.inputs.front()).load();
    if (const std::string doubt = doubtAbout(arguments.inputs.front()); !doubt.empty())
        printRemark(doubt);
    return printFindings(recording, arguments);
}

int compareCommand(const Arguments& arguments) {
    const std::string& control = arguments.inputs[0];
    const std::string& other = arguments.inputs[1];
    return printFindings(mergeFirstArms(RecordingFile(control).load(), control, RecordingFile(other).load(), other),
                         arguments);
}

} // namespace neartie::cli
