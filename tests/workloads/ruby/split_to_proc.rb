# Method#to_proc on a new receiver each time. It looks like a cause of endless splits, but they stop.
def gather(value)
  basket = []
  add = basket.method(:<<).to_proc
  3.times { add.call(value) }
  basket
end

puts 'READY'
$stdout.flush
loop do
  [7, 'seven'].each { |value| gather(value) }
  'w:ascii'.split(':')
  sleep 0.02
end
