#include "commands.h"
#include "output.h"

#include "bundle/verify.h"
#include "import/merge.h"
#include "store/recording_file.h"

namespace neartie::cli {
int showCommand(const Arguments& arguments) {
    Result result = resultOf(RecordingFile(arguments.inputs.front()).load());
    if (const std::string doubt = doubtAbout(arguments.inputs.front()); !doubt.empty())
        result.text.notes.insert(result.text.notes.begin(), doubt);
    return printResult(result, arguments);
}

int compareCommand(const Arguments& arguments) {
    const std::string& control = arguments.inputs[0];
    const std::string& other = arguments.inputs[1];
    return printResult(
        resultOf(mergeFirstArms(RecordingFile(control).load(), control, RecordingFile(other).load(), other)),
        arguments);
}

} // namespace neartie::cli
